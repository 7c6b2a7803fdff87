import re
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Group, User
from django.forms import ValidationError

from moderation import rules
from moderation.accounts import keys
from moderation.admin.fields import SpanField
from moderation.models import Account, ApiKey, AuditEntry
from tests.support.staff import act, command

RULES = "/admin/moderation/domainrule/add/"


def trail():
    return [(entry.actor, entry.what, entry.note) for entry in AuditEntry.objects.order_by("id")]


def test_support_moderates_but_manages_neither_keys_nor_users(staff):
    allowed = "previews/card previews/override previews/domainhealth moderation/report"
    allowed += " moderation/takedown moderation/domainrule moderation/auditentry imaging/image"
    allowed += " shortlinks/shortlink events/webhook events/delivery"
    assert {staff.get(f"/admin/{each}/").status_code for each in allowed.split()} == {200}
    for table in ("moderation/account", "moderation/apikey", "auth/user", "auth/group"):
        assert staff.get(f"/admin/{table}/").status_code == 403
        assert staff.post(f"/admin/{table}/add/").status_code == 403


def test_a_rule_is_typed_in_plain_words_and_recorded(staff):
    form = {"domain": "*.Bücher.example", "lifetime": "1 hour 30 min", "concurrency": "2"}
    assert "must not fetch" in staff.post(RULES, form | {"celery_queue": "store"}).text
    assert staff.post(RULES, form).status_code == 302
    policy = rules.policy_for("www.xn--bcher-kva.example")
    assert (policy.lifetime, policy.concurrency) == (timedelta(minutes=90), 2)
    assert "already exists" in staff.post(RULES, {"domain": "https://bücher.example/a"}).text
    [(actor, what, note)] = trail()
    assert (actor, what) == ("support", "Added domain rule xn--bcher-kva.example")
    assert "Concurrency: 2" in note
    assert not LogEntry.objects.exists()


@pytest.mark.parametrize(
    ("typed", "seconds"), [("2h", 7200), ("1.5 Days", 129_600), ("00:10:00", 600), ("45 s", 45)]
)
def test_a_span_is_read_and_shown_again_unchanged(typed, seconds):
    field = SpanField()
    assert field.clean(field.prepare_value(field.clean(typed))) == timedelta(seconds=seconds)


@pytest.mark.parametrize("typed", ["30", "1:30", "2 months", "soon"])
def test_an_ambiguous_span_is_refused(typed):
    with pytest.raises(ValidationError, match="with its unit"):
        SpanField().clean(typed)


def test_a_key_is_shown_once_then_scoped_and_revoked(transactional_db, admin_client):
    path, account = "/admin/moderation/apikey/", Account.objects.create(name="chat")
    made = admin_client.post(f"{path}add/", {"account": account.pk, "scopes": ["preview"]})
    key, row = re.search(r"lc_\w{48}", made.text)[0], ApiKey.objects.get()
    assert "no-store" in made["Cache-Control"]
    assert key not in admin_client.get(path).text + str(trail()) + str(admin_client.cookies)

    admin_client.post(f"{path}{row.pk}/change/", {"scopes": ["preview", "moderate"]})
    assert keys.find_caller(key).scopes == {"preview", "moderate"}
    act(admin_client, path, "revoke", [row])
    assert keys.find_caller(key) is None
    assert [what.split()[0] for _, what, _ in trail()] == ["Created", "Changed", "Revoked"]


def test_key_commands_are_recorded(transactional_db):
    command("revoke_key", command("create_key", "chat"))
    assert list(AuditEntry.objects.order_by("id").values_list("via", "action")) == [
        ("command", "create_key"),
        ("command", "revoke_key"),
    ]


def test_changes_to_users_are_recorded_without_passwords(admin_client):
    secret = dict.fromkeys(("password1", "password2"), "seven blue mills")
    admin_client.post(
        "/admin/auth/user/add/", {"username": "new", "usable_password": "true"} | secret
    )
    path = f"/admin/auth/user/{User.objects.get(username='new').pk}"
    joined = {"username": "new", "date_joined_0": "2026-01-01", "date_joined_1": "10:00"}
    admin_client.post(f"{path}/change/", joined | {"groups": Group.objects.get().pk})
    admin_client.post(f"{path}/password/", {"usable_password": "true"} | secret)
    assert [what for _, what, _ in trail()] == ["Added user new", *["Changed user new"] * 2]
    assert "Groups: Support" in str(trail())
    assert "mills" not in str(trail())


def test_not_even_an_administrator_edits_the_trail(admin_client):
    admin_client.post(RULES, {"domain": "a.example"})
    path = f"/admin/moderation/auditentry/{AuditEntry.objects.get().pk}"
    assert {admin_client.post(f"{path}/{verb}/").status_code for verb in ("change", "delete")} == {
        403
    }
