import csv
import io
import random
from datetime import date, timedelta

import pytest
from django.db.models import Sum

from backends import periods
from moderation.models import Account
from shortlinks import links
from shortlinks.clicks import buffer, devices, leaders, report, stats, summaries
from shortlinks.models import Leader, ShortLink, Summary, Tally
from tests.shortlinks.support import BROWSER, LINKS, TARGET, make, visit

STATS = "/api/v1/stats"
FIRST = date(2025, 3, 1)
MARCH = periods.Period(FIRST, date(2025, 3, 31))
SHARES = ("by_referrer", "by_country", "by_device", "by_browser", "by_variant")
WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"


def click(link, day=0, referrer="", *, times=1, is_bot=False):
    days = (FIRST - periods.EPOCH).days + day
    for _ in range(times):
        buffer.pending.add((link.pk, days, is_bot, referrer, "NO", "ios", "safari", ""))


def test_the_summaries_stay_equal_to_the_tallies_through_clicks_edits_and_deletions(api):
    chance = random.Random(1)
    made = [links.create(api.account, url=TARGET) for _ in range(12)]
    theirs = links.create(Account.objects.create(name="other"), url=TARGET, tags=["a"])
    for step in range(30):
        for link in [theirs, *chance.choices(made, k=8)]:
            click(link, chance.randrange(40), f"{chance.randrange(3)}.test", is_bot=step % 5 == 0)
        chosen = ShortLink.objects.filter(pk=chance.choice(made).pk)
        if step % 10 == 9:
            links.delete(chosen)
        links.edit_many(chosen, lambda _: {"tags": chance.sample("abc", chance.randrange(3))})
        buffer.pending.flush()

        summed = stats.of_account(api.account, MARCH)
        assert summed == stats.of_account(api.account, MARCH, domain="")
    assert summed.clicks > 50
    for tag, clicks in summed.by_tag:
        assert not tag or stats.of_account(api.account, MARCH, tag).clicks == clicks


def test_every_list_adds_up_for_any_dates(api):
    link = links.create(api.account, url=TARGET, code="a")
    for number in range(150):
        click(link, number % 3, f"{number}.test")
    click(link, 3)
    click(link, -1)
    click(link, is_bot=True)
    buffer.pending.flush()

    for path in (STATS, f"{LINKS}/a/stats"):
        found = api.get(path, {"from": FIRST, "to": FIRST + timedelta(days=2)}).json()
        assert (found["clicks"], found["bot_clicks"]) == (150, 1)
        for name in ("by_day", *SHARES):
            assert sum(row["clicks"] for row in found[name]) == 150, name
        assert found["by_referrer"][100:] == [{"host": "(others)", "clicks": 50}]
        assert api.get(path, {"from": "0001-01-01", "to": "9999-12-31"}).json()["clicks"] == 152
        assert api.get(path, {"to": "0001-01-01"}).json()["clicks"] == 0
        assert api.get(path, {"from": "2025-03-02", "to": FIRST}).status_code == 400
    assert api.get(STATS).json()["clicks"] == 0


def test_a_top_link_has_its_clicks_of_the_days_when_it_did_not_lead(api):
    made = links.LinkBatch(api.account, [{"url": TARGET}] * (leaders.LEADERS + 20)).save()
    for batch in (made[:60], made[60:]):
        for link in batch:
            click(link, times=1 if link is made[0] else 2)
        buffer.pending.flush()
    click(made[0], 1, times=5)
    buffer.pending.flush()

    top = stats.of_account(api.account, MARCH).top_links

    assert Leader.objects.filter(day=FIRST).count() == leaders.LEADERS
    assert top == [(made[0], 6), *((link, 2) for link in made[:-10:-1])]


def test_the_leaders_are_each_days_most_clicked_links_however_the_clicks_arrive(api, monkeypatch):
    monkeypatch.setattr(buffer, "KINDS_PER_BATCH", 400)
    chance = random.Random(1)
    made = links.LinkBatch(api.account, [{"url": TARGET}] * (leaders.LEADERS * 2)).save()
    for _ in range(5):
        for link in chance.choices(made, k=500):
            referrer, is_bot = chance.choice(["", "a.test"]), chance.random() < 0.1
            click(link, chance.randrange(2), referrer, is_bot=is_bot)
        buffer.pending.flush()

        for day in (FIRST, FIRST + timedelta(days=1)):
            counted = Tally.objects.filter(day=day, clicks__gt=0).values_list("link")
            best = counted.annotate(total=Sum("clicks")).order_by("-total", "-link_id")
            kept = Leader.objects.filter(day=day).values_list("link", "clicks")
            assert set(kept) == set(best[: leaders.LEADERS])


def test_an_accounts_statistics_take_a_fixed_number_of_queries(api, django_assert_max_num_queries):
    for link in links.LinkBatch(api.account, [{"url": TARGET, "tags": ["=a"]}] * 40).save():
        click(link)
    buffer.pending.flush()

    with django_assert_max_num_queries(4):
        found = stats.of_account(api.account, MARCH)

    report.write_csv(found, file := io.StringIO())
    rows = list(csv.reader(io.StringIO(file.getvalue())))
    assert ["tag", "'=a", "40", ""] in rows
    assert len([row for row in rows if row[0] == "day"]) == 31


def test_no_address_or_agent_text_is_stored_and_a_prefetch_is_no_click(api):
    make(api, code="a")
    for name in ("Sec-Purpose", "Purpose", "X-Moz"):
        assert visit(api, "/s/a", {name: "prefetch"}).status_code == 302
    visit(api, "/s/a", {"Referer": "https://news.test/me"}, REMOTE_ADDR="203.0.113.9")
    buffer.pending.flush()

    [stored] = Tally.objects.values_list(*summaries.DETAILS, "clicks", "bot_clicks")
    assert stored == ("news.test", "", "desktop", "chrome", "", 1, 0)
    assert set(Summary.objects.values_list("value", flat=True)) == set(stored[:5])


@pytest.mark.parametrize(
    ("header", "families"),
    [
        (f"{BROWSER} Edg/141.0", ("desktop", "edge")),
        ("Mozilla/5.0 (X11; Linux; rv:140.0) Gecko/20100101 Firefox/140.0", ("desktop", "firefox")),
        (f"Mozilla/5.0 (Macintosh) {WEBKIT} Version/17.0 Safari/605.1", ("desktop", "safari")),
        (f"Mozilla/5.0 (iPad) {WEBKIT} CriOS/141 Mobile/15E148 Safari/604.1", ("ios", "chrome")),
        (f"Mozilla/5.0 (iPhone) {WEBKIT} Mobile/15E148 Instagram 312.0", ("ios", "in-app")),
        (
            f"Mozilla/5.0 (Linux; Android 14) {WEBKIT} SamsungBrowser/25 Chrome/121",
            ("android", "samsung"),
        ),
        ("Mozilla/5.0 (Mobile; rv:48.0) Gecko/48.0 Firefox/48.0 KAIOS/2.5", ("mobile", "firefox")),
        ("\xff", ("", "other")),
    ],
)
def test_devices_and_browsers_fall_into_families(header, families):
    assert devices.families(header.encode("latin-1")) == families
