from datetime import timedelta

from django.db.models import F

from shortlinks import tasks
from shortlinks.clicks import buffer
from shortlinks.models import ShortLink, Total
from tests.shortlinks.support import LINKS, TARGET, make, visit


def sweep_after(**time):
    span = timedelta(**time)
    ShortLink.objects.update(active_at=F("active_at") - span, idle_since=F("idle_since") - span)
    Total.objects.update(last_clicked_at=F("last_clicked_at") - span)
    tasks.sweep_links()


def states():
    return {
        link.code: "removed" if link.deleted_at else "idle" if link.idle_since else "live"
        for link in ShortLink.objects.all()
    }


def click(api, code):
    assert visit(api, f"/s/{code}").status_code == 302
    buffer.pending.flush()


def test_an_unopened_link_is_marked_after_a_year_and_removed_a_day_later(api):
    for code in ("unused", "used", "late", "edited"):
        make(api, code=code)
    make(api, code="pinned", pinned=True)
    click(api, "unused")
    sweep_after(days=364)
    assert set(states().values()) == {"live"}
    click(api, "used")

    sweep_after(days=2)
    assert {code for code, state in states().items() if state == "idle"} == {
        "unused",
        "late",
        "edited",
    }
    click(api, "late")
    api.patch(f"{LINKS}/edited", {"title": "Still wanted"})
    sweep_after(hours=23)
    assert states()["unused"] == "idle"

    sweep_after(hours=2)
    assert {code: state for code, state in states().items() if state != "live"} == {
        "unused": "removed"
    }
    assert visit(api, "/s/unused").status_code == 410
    assert api.post(LINKS, {"url": TARGET, "code": "unused"}).status_code == 409


def test_a_click_that_waited_in_a_buffer_while_its_link_was_marked_saves_it(api):
    make(api, code="close")
    sweep_after(days=366)
    click(api, "close")
    Total.objects.update(last_clicked_at=F("last_clicked_at") - timedelta(hours=1))

    sweep_after(days=2)

    assert states() == {"close": "live"}


def test_nothing_is_removed_where_that_is_switched_off(api, settings):
    make(api, code="marked")
    sweep_after(days=366)
    settings.LINKCARD_LINK_IDLE_DAYS = 0

    sweep_after(days=9000)

    assert visit(api, "/s/marked").status_code == 302
