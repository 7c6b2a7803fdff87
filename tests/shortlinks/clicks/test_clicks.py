import time

import pytest
from django.db import OperationalError
from prometheus_client import REGISTRY

from shortlinks.clicks import ledger
from shortlinks.clicks.buffer import Buffer, referring_host
from shortlinks.models import Tally, Total
from tests.shortlinks.support import LINKS, make

TODAY = int(time.time()) // 86_400


def click(link_id, referrer="", *, day=TODAY, is_bot=False):
    return (link_id, day, is_bot, referrer, "NO" if referrer else "")


def totals():
    return dict(Total.objects.values_list("link", "clicks"))


def dropped(what):
    return REGISTRY.get_sample_value("linkcard_clicks_dropped_total", {"what": what})


def test_a_batch_whose_commit_went_unanswered_is_sent_again_and_counts_once(db, monkeypatch):
    def record_and_lose_the_answer(batch, record=ledger.record):
        record(batch)
        raise OperationalError

    clicks = Buffer()
    clicks.add(click(1))
    with monkeypatch.context() as patch:
        patch.setattr(ledger, "record", record_and_lose_the_answer)
        for _ in range(2):
            with pytest.raises(OperationalError):
                clicks.flush()
            clicks.add(click(1))
    assert totals() == {1: 1}

    clicks.flush()

    assert totals() == {1: 3}
    assert Tally.objects.get().clicks == 3


def test_a_full_buffer_drops_details_before_totals_and_says_so(db):
    clicks, before = Buffer(max_detailed=2, most=4), (dropped("details"), dropped("click"))

    for number in range(1000):
        clicks.add(click(1, f"spam{number}.test"))
    for link_id in (2, 3, 2):
        clicks.add(click(link_id))
    clicks.flush()

    assert totals() == {1: 1000, 2: 2}
    assert Tally.objects.count() == 4
    assert (dropped("details") - before[0], dropped("click") - before[1]) == (998, 1)


def test_stats_list_the_days_that_were_asked_for_and_total_all_time(api):
    make(api, code="fair")
    link_id, clicks = api.account.short_links.get().pk, Buffer()
    for days_ago, is_bot in ((40, False), (3, False), (3, True), (1, False), (1, False)):
        clicks.add(click(link_id, day=TODAY - days_ago, is_bot=is_bot))
    clicks.flush()

    stats = api.get(f"{LINKS}/fair/stats").json()

    assert (stats["clicks"], stats["bot_clicks"]) == (4, 1)
    assert [(day["clicks"], day["bot_clicks"]) for day in stats["days"]] == [(1, 1), (2, 0)]
    assert len(api.get(f"{LINKS}/fair/stats?days=60").json()["days"]) == 3


@pytest.mark.parametrize(
    ("referrer", "host"),
    [
        (b"https://WWW.news.example:8443/me?token=1", "news.example"),
        (b"android-app://com.example.chat", "com.example.chat"),
        (b"https://user:secret@news.example/", ""),
        (b"https://\xff\x00/", ""),
    ],
)
def test_of_a_referrer_only_the_host_is_kept(referrer, host):
    assert referring_host(referrer) == host
