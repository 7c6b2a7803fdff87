"""Link search uses its index on both databases, and finds the same with it as without."""

import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import given, settings
from hypothesis import strategies as st

from backends.db import text_index
from moderation.models import Account
from shortlinks import links
from shortlinks.models import ShortLink, search

TEXT = st.text("abAB üÜжЖ\"'%_\\*-(", min_size=1, max_size=8)
PLAN = """
from django.db import connection
from shortlinks.models import ShortLink as Link
connection.cursor().execute("SET enable_seqscan = off")
searches = map(Link.objects.mentioning, ("winter sale", "übersicht"))
for found in (*searches, Link.objects.tagged("ads")):
    print("shortlinks_shortlink_text" in found.explain())
"""


@pytest.fixture
def account(db):
    return Account.objects.create(name="a")


def titles(text):
    return sorted(ShortLink.objects.mentioning(text).values_list("title", flat=True))


def test_postgresql_uses_the_index(full_stack):
    assert full_stack.python(PLAN).split() == ["True"] * 3


def test_both_databases_find_parts_of_words_as_plain_text(stack, site):
    title = 'Übersicht 100% "Зима" a_b'
    code = stack.post("/api/v1/links", {"url": site.url(), "title": title}).json()["code"]

    def finds(text):
        found = stack.get("/api/v1/links", params={"q": text}).json()["results"]
        return code in [link["code"] for link in found]

    assert all(map(finds, ("üBERS", "зИМ sicht", "100%", '"Зима"', "A_B", code)))
    assert not any(map(finds, ("1%0", "si_ht", "sicht winter", "\\")))


def test_sqlite_reads_only_the_candidates(account):
    links.LinkBatch(account, [{"url": f"https://a.test/{n}"} for n in range(1000)]).save()
    links.create(account, url="https://a.test/", title="Winter")
    found, steps = ShortLink.objects.filter(account=account).mentioning("winter"), []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        assert len(found.order_by("-id")[:100]) == 1
    finally:
        connection.connection.set_progress_handler(None, 0)
    assert len(steps) < 1000


def test_the_index_follows_edits_and_deletions(account):
    link = links.create(account, url="https://a.test/", title="Winter")
    links.edit(link.pk, {"title": "Summer"})
    assert (titles("winter"), titles("summer")) == ([], ["Summer"])
    links.delete(ShortLink.objects.all())
    assert search.INDEX._candidates(["summer"]) == []


def test_a_common_word_finds_every_link(account, monkeypatch):
    monkeypatch.setattr(text_index, "MOST_CANDIDATES", 2)
    links.LinkBatch(account, [{"url": "https://a.test/", "title": "Winter"}] * 5).save()
    assert len(titles("winter")) == 5


def test_migrate_builds_a_missing_index(account, transactional_db):
    search.INDEX.drop()
    link = links.create(account, url="https://a.test/", title="Winter")
    assert titles("winter") == ["Winter"]
    call_command("migrate", verbosity=0)
    assert search.INDEX._candidates(["winter"]) == [link.pk]


def test_the_index_loses_no_match(account):
    link = links.create(account, url="https://q.test/", code="q")

    @settings(max_examples=60)
    @given(TEXT, TEXT, TEXT)
    def check(before, part, after):
        ShortLink.objects.update(title=before + part + after)
        assert link in ShortLink.objects.filter(search.INDEX.containing(part.swapcase()))

    check()
