"""What survives a move: every setting, the daily counts and the deleted codes."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest
from django.core.management import call_command

from backends import current
from moderation.models import Account
from shortlinks.clicks import buffer
from shortlinks.management.commands import import_links
from shortlinks.models import Leader, ReservedHost, ShortLink, Summary, Tally, Total
from shortlinks.transfer import exporting, importing
from tests.shortlinks.support import LINKS, TARGET, make, visit

EVERYTHING = {
    "rules": [{"if": {"country": ["DE"], "after": "2020-01-01T00:00:00Z"}, "url": f"{TARGET}/de"}],
    "split": [{"url": f"{TARGET}/a", "weight": 3}, {"url": "tel:+15555550100", "weight": 0.5}],
    "password": "open sesame",
    "max_visits": 2,
    "starts_at": "2020-01-01T00:00:00Z",
    "fallback_url": f"{TARGET}/over",
    "forward_query": True,
    "merge_query": True,
    "tags": ["Smith, John"],
}


def exported(account):
    return "".join(exporting.lines(ShortLink.objects.ever_of(account)))


def imported(api, text, **options):
    return importing.run(text.encode(), api.account, **{"dry_run": False} | options)


def sheet(*rows):
    writer = csv.DictWriter(file := io.StringIO(), {name: None for row in rows for name in row})
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def test_a_move_keeps_settings_statistics_and_deleted_codes(api):
    make(api, code="all", **EVERYTHING)
    make(api, code="off", enabled=False)
    make(api, code="gone")
    api.delete(f"{LINKS}/gone")
    api.post("/s/all", {"password": "open sesame"}, format="multipart")
    link = ShortLink.objects.get(code="off")
    for day in range(5000):  # More than fits in a cell by the csv module's default.
        buffer.pending.add((link.pk, 15_000 + day, False, "news.test", "NO", "ios", "safari", ""))
    buffer.pending.flush()

    def state():
        stats = api.get("/api/v1/stats", {"from": "2000-01-01"}).json()
        return exported(api.account), stats, api.get(LINKS).json()

    before = state()
    assert "open sesame" not in before[0]
    assert imported(api, before[0]).outcomes["unchanged"] == 3
    for table in (ShortLink, Tally, Total, Summary, Leader):
        table.objects.all().delete()
    current.cache.cache_clear()

    assert +imported(api, before[0]).outcomes == {"created": 2, "retired": 1}

    assert state() == before
    assert imported(api, before[0]).outcomes["unchanged"] == 3
    assert state() == before
    assert visit(api, "/s/gone").status_code == 410
    assert api.post(LINKS, {"url": TARGET, "code": "gone"}).status_code == 409
    opened = [api.post("/s/all", {"password": "open sesame"}, format="multipart") for _ in "ab"]
    assert [response["Location"] == f"{TARGET}/over" for response in opened] == [False, True]


def test_a_file_touches_no_other_account(api, short_host):
    other = Account.objects.create(name="other")
    ShortLink.objects.create(account=other, code="theirs", url=TARGET)
    ReservedHost.objects.create(domain=short_host, account=other)
    ours = {"account": "other", "bot_clicks": 0, "forward_query": ""}
    clicks = json.dumps([["2025-01-01", "", "", "", "", "", 5, 0]])

    report = imported(
        api,
        sheet(
            ours | {"code": "theirs", "url": TARGET, "daily_clicks": clicks},
            ours | {"code": "a", "domain": short_host, "url": TARGET},
            ours | {"code": "b", "domain": short_host, "deleted_at": "2025-01-01"},
            ours | {"code": "mine", "url": TARGET},
        ),
    )
    imported(api, sheet(ours | {"code": "theirs", "url": "", "deleted_at": "2025-01-01"}))

    assert [line for line, _ in report.refusals] == [2, 3, 4]
    assert list(ShortLink.objects.ever_of(other).live().values_list("code")) == [("theirs",)]
    assert not Tally.objects.exists()


def test_other_shorteners_settings_are_imported(api):
    shlink = {"shortCode": "sh", "longUrl": TARGET, "visits": 4, "maxVisits": 5}
    dub = {"key": "dub", "url": TARGET, "password": "secret", "expiredUrl": f"{TARGET}/over"}
    dub |= {"ios": f"{TARGET}/ios", "geo": json.dumps({"DE": f"{TARGET}/de"})}
    dub["testVariants"] = json.dumps([{"url": f"{TARGET}/a", "percentage": 100}])
    bitly = [
        {"Link": f"b.test/{state}", "url": TARGET, "Status": state}
        for state in ("Deleted", "Disabled")
    ]
    for text in (sheet(shlink | {"validSince": "2020-01-01"}), sheet(dub), sheet(*bitly)):
        assert not imported(api, text).refusals

    links = {link.code: link for link in ShortLink.objects.all()}
    sh = links["sh"]
    assert (sh.visits_used, sh.max_visits, sh.merge_query) == (4, 5, True)
    assert sh.starts_at == datetime(2020, 1, 1, tzinfo=UTC)
    assert links["dub"].targets == [TARGET, *(f"{TARGET}/{p}" for p in ("ios", "de", "a", "over"))]
    assert api.post("/s/dub", {"password": "secret"}, format="multipart").status_code == 303
    assert imported(api, sheet(dub)).outcomes["unchanged"] == 1
    assert (links["Disabled"].enabled, bool(links["Deleted"].deleted_at)) == (False, True)


@pytest.mark.parametrize("column", ["clicks", "created_at", "last_clicked_at", "daily_clicks"])
def test_junk_in_a_links_history_is_named_and_the_link_is_kept(api, column):
    report = imported(api, sheet({"code": "a", "url": TARGET, column: "#REF!"}))

    [(line, notice)] = report.notices
    assert (report.outcomes["created"], line, f"{column} '#REF!'" in notice) == (1, 2, True)


@pytest.mark.parametrize(
    "cell",
    [
        {"max_visits": "few"},
        {"rules": "[{"},
        {"split": '[{"url": "javascript:alert(1)"}]'},
        {"geo": "[1]"},
        {"password_hash": "pbkdf2_sha256$999999999$salt$hash"},
    ],
)
def test_junk_in_a_setting_refuses_the_link(api, cell):
    report = imported(api, sheet({"code": "a", "url": TARGET} | cell))

    assert (len(report.refusals), ShortLink.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    "row",
    ["Total,,12", ',Grand total:,"1,200"', ",,12", "Summe,,=SUM(C2:C2)", "TOTAL (1 link),-,12"],
)
def test_a_totals_row_is_no_link(api, row):
    report = imported(api, f"code,url,clicks\ntotal,{TARGET},12\n{row}\n")

    assert (+report.outcomes, report.notices) == ({"created": 1}, [])


def test_a_preview_shows_the_first_rows_and_the_progress(api):
    seen = []
    text = "code,url\na,mailto:rota@example.org\nb,ftp://example.org\n"

    report = imported(api, text, dry_run=True, progress=lambda *place: seen.append(place))

    [(line, outcome, short_url, url)] = report.sample
    assert (line, outcome, short_url[-4:], url) == (2, "created", "/s/a", "mailto:rota@example.org")
    assert ([line for line, _ in report.refusals], seen) == ([3], [(3, 3)])
    assert not ShortLink.objects.exists()


def test_no_progress_bar_is_printed_into_a_pipe(api, tmp_path, monkeypatch, capsys, settings):
    settings.LINKCARD_AUTO_MIGRATE = False
    real = import_links.tqdm.__init__
    monkeypatch.setattr(
        import_links.tqdm, "__init__", lambda bar, **o: real(bar, **o | {"delay": 0})
    )
    (path := tmp_path / "links.csv").write_text(f"code,url\na,{TARGET}\n")

    call_command("import_links", path, "--account", "TESTS")

    assert capsys.readouterr().err == ""
    assert api.account.short_links.count() == 1
