import csv
from datetime import date

import pytest

from shortlinks.clicks import ledger

MAY = {"from": "2025-05-01", "to": "2025-05-31"}


@pytest.fixture
def clicked(editor):
    """Two links with 78 and 5 clicks in May, from more referrers than a table shows."""
    first, second = editor.link(tags=["print"]), editor.link()
    may = (date(2025, 5, 1) - date(1970, 1, 1)).days
    kinds = [((first.pk, may + n, False, f"r{n}.example", "DE"), n) for n in range(1, 13)]
    kinds += [((second.pk, may, False, "", ""), 5), ((second.pk, may, True, "", ""), 2)]
    ledger.record(ledger.Batch.of(kinds))
    return first


def test_every_chart_and_its_csv_add_up(editor, clicked):
    link = f"links/{clicked.pk}"
    for page, file, query, clicks in [
        ("analytics", "analytics.csv", MAY, 83),
        ("analytics", "analytics.csv", MAY | {"tag": "print"}, 78),
        (link, f"{link}/clicks.csv", MAY, 78),
    ]:
        shown = editor.get(page, query).context
        tables = [table["lines"] for table in shown["breakdowns"] if table["name"] != "tag"]
        sums = [sum(row.clicks for row in rows) for rows in (shown["timeline"]["bars"], *tables)]
        assert sums == [clicks] * 5
        rows = list(csv.reader(editor.get(file, query).text.splitlines()))
        assert sum(int(row[2]) for row in rows if row[0] == "day") == clicks


@pytest.mark.parametrize(
    ("first", "last", "unit"),
    [
        ("2025-05-02", "2025-05-02", "day"),
        ("2025-01-01", "2025-12-31", "week"),
        ("2021-01-01", "2025-12-31", "month"),
        ("2017-01-01", "2025-12-31", "year"),
        ("0001-01-01", "9999-12-31", "day"),
    ],
)
def test_any_period_fits(editor, clicked, first, last, unit):
    shown = editor.get("analytics", {"from": first, "to": last}).context
    bars = shown["timeline"]["bars"]
    assert shown["timeline"]["unit"] == unit
    assert sum(bar.clicks for bar in bars) == shown["stats"].clicks > 0
    assert all(bar.height + bar.bots_height <= 100 for bar in bars)


def test_a_chart_names_the_days_that_it_draws(editor, clicked):
    page = editor.get("analytics", {"from": "0001-01-01", "to": "9999-12-31"}).text
    assert "By day, 1 May 2025 to 13 May 2025" in page
    assert "Best day, 13 May 2025" in page


def test_a_tags_share_is_what_its_own_page_shows_however_it_is_spelt(owner):
    spelt = [owner.link(tags=tags) for tags in (["Über"], ["über"], ["Über", "ÜBER"], ["Über"])]
    ledger.record(ledger.Batch.of([((link.pk, 20_000, False, "", ""), 1) for link in spelt]))
    whole, its_own = (
        owner.get("analytics", {"from": "2024-01-01", "tag": tag}).context["stats"]
        for tag in ("", "über")
    )
    assert whole.by_tag == its_own.by_tag == [("Über", its_own.clicks)] == [("Über", 4)]


def test_wrong_dates_are_named(owner):
    backwards = {"from": "2025-05-02", "to": "2025-05-01"}
    assert "ends before it starts" in owner.get("analytics", backwards).text
    assert "From: Enter a valid date" in owner.get("analytics", {"from": "May"}).text
    assert owner.get("analytics.csv", backwards).status_code == 400
