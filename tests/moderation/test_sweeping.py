from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone

from moderation import change_feed, sweeping, tasks
from moderation.models import Change, Report, Takedown, TakedownEvent

pytestmark = pytest.mark.django_db(transaction=True)


def ago(days):
    return timezone.now() - timedelta(days=days)


def report(state, days):
    made = Report.objects.create(url=f"{state} {days}", state=state)
    Report.objects.filter(pk=made.pk).update(created_at=ago(days))


def takedown(target, restored_at):
    made = Takedown.objects.create(reach="domain", target=target, restored_at=restored_at)
    made.events.create(action="taken_down")
    Takedown.objects.update(created_at=ago(999))


def test_closed_reports_go_and_waiting_ones_stay(settings):
    settings.LINKCARD_REPORT_DAYS = 30
    for state in Report.State.values:
        report(state, 31)
    report("dismissed", 29)
    assert [sweeping.sweep(batch=1) for _ in range(3)] == [1, 1, 0]
    assert {each.url for each in Report.objects.all()} == {"open 31", "dismissed 29"}


def test_restored_takedowns_go_and_those_in_force_stay(settings):
    settings.LINKCARD_RESTORED_TAKEDOWN_DAYS = 30
    for target, restored_at in {"old.test": ago(31), "new.test": ago(29), "on.test": None}.items():
        takedown(target, restored_at)
    sweeping.sweep()
    assert {each.target for each in Takedown.objects.all()} == {"new.test", "on.test"}
    assert TakedownEvent.objects.count() == 2


def test_zero_days_keep_for_ever(settings):
    settings.LINKCARD_REPORT_DAYS = settings.LINKCARD_RESTORED_TAKEDOWN_DAYS = 0
    report("dismissed", 999)
    takedown("old.test", ago(999))
    assert sweeping.sweep() == 0


def test_beat_clears_expired_sign_ins(settings):
    Session.objects.create(session_key="expired", expire_date=ago(1))
    Session.objects.create(session_key="valid", expire_date=ago(-1))
    assert tasks.sweep_moderation.name in settings.CELERY_BEAT_SCHEDULE
    tasks.sweep_moderation.run()
    assert Session.objects.get().session_key == "valid"


def test_old_changes_go_in_batches():
    Change.announce("test", "a", "b", "c")
    Change.objects.update(made_at=ago(2))
    Change.announce("test", "recent")
    assert [change_feed.sweep(batch=2) for _ in range(3)] == [2, 1, 0]
    assert Change.objects.get().subject == "recent"
