import csv
import io
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from moderation.models import Account, Change
from shortlinks.clicks import buffer
from shortlinks.models import ShortLink
from shortlinks.transfer import cells
from tests.shortlinks.support import LINKS, TARGET, make, visit
from tests.support.sites import eventually

SAMPLES = Path(__file__).with_name("imports")
SHLINK = (SAMPLES / "shlink.csv").read_text()


@pytest.fixture
def run(api, tmp_path, settings):
    """Imports text or bytes for the `api` fixture's account, and returns all that was printed."""
    settings.LINKCARD_AUTO_MIGRATE = False

    def run(content, *options):
        path, printed = tmp_path / "links.csv", io.StringIO()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            arguments = [path, "--account", "tests", *options]
            call_command("import_links", *arguments, stdout=printed, stderr=printed)
        except CommandError as error:
            printed.write(f"Error: {error}")
        return printed.getvalue()

    return run


def exported():
    call_command("export_links", stdout=(file := io.StringIO()))
    return file.getvalue()


def table(*fields):
    rows = ShortLink.objects.with_clicks().order_by("id").values_list("code", *fields)
    return {code: values[0] if len(values) == 1 else tuple(values) for code, *values in rows}


def test_all_four_exports_keep_codes_targets_and_clicks(run):
    for name in ("shlink", "dub", "bitly", "yourls"):
        assert "0 refused" in run((SAMPLES / f"{name}.csv").read_bytes())

    assert table("url", "clicks", "forward_query") == {
        "Xk3fP": ("https://example.org/menu?day=mon&veg", 41, True),
        "spring-fair": ("https://example.org/map?at=51.5,-0.12#stalls", 1203, True),
        "xK3Fp": ("https://example.org/caf%C3%A9?q=a+b%20c", 0, True),
        "ferry": ("https://example.org/ferry/winter", 87, False),
        "9QmT2aZ": ("https://example.org/out?to=https%3A%2F%2Fexample.net%2F%3Fa%3D1", 5, False),
        "3hT9kQw": ("https://example.org/open-day?utm_source=poster", 312, False),
        "OpenDay": ("https://example.org/open-day?utm_source=poster", 0, False),
        "4aB7xYz": ("https://example.org/%C3%BCbersicht", 9, False),
        "kiln": ("https://example.org/docs/kiln", 14, False),
        "2b": ("https://example.org/search?q=100%25+wool", 2, False),
    }
    assert set(table("pinned", "domain").values()) == {(True, "")}
    menu = ShortLink.objects.get(code="Xk3fP")
    assert (menu.title, menu.tags) == ("Café menu", ["food", "weekly"])
    assert menu.created_at == datetime(2025, 3, 4, 8, 30, tzinfo=UTC)


def test_a_row_goes_to_its_own_domain_if_that_is_a_short_host(run, short_host):
    run(f"Short link,Destination URL\nhttps://GO.test/a/b,{TARGET}\nother.test/c,{TARGET}\n")

    assert table("domain") == {"a/b": "go.test", "c": ""}


def resaved(separator):
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL)
    writer.writerows(csv.reader(io.StringIO(SHLINK)))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        SHLINK.encode("utf-8-sig"),
        SHLINK.encode("cp1252"),
        SHLINK.encode("utf-16-be"),
        SHLINK.replace("\n", "\r"),
        resaved("\t").encode("utf-16"),
        "sep=;\r\n" + resaved(";"),
        "My links,,\n\n" + SHLINK.replace("\n", ",,\n,,,\n"),
        SHLINK.replace("shortCode", " Short Code ").replace("1203", '"1,203"'),
        SHLINK.replace(",1203", ",1.203").replace(",41", ", 41.0"),
        SHLINK.replace(",1203", ",1.203E+03"),
        SHLINK + SHLINK,
    ],
    ids=range(11),
)
def test_a_file_reads_the_same_however_it_was_saved(run, content):
    run(SHLINK)

    assert "0 created, 0 updated, 3 unchanged, 0 refused" in run(content)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("04.03.2025 18:00", []),
        ("2025/03/04 18:00:00 UTC", []),
        ("Mar 4, 2025 6:00 PM", []),
        ("45720.75", []),
        ("1741111200", []),
        ("3/4/25 6:00 PM", ["--dates", "month-first"]),
        ("04/03/2025 18:00", ["--dates", "day-first"]),
    ],
)
def test_dates_are_read_as_spreadsheets_write_them(run, text, options):
    run(f'code,url,created_at\na,{TARGET},"{text}"\n', *options)

    assert table("created_at") == {"a": datetime(2025, 3, 4, 18, tzinfo=UTC)}


def test_the_order_of_day_and_month_is_never_guessed(run):
    doubtful = f"code,url,created_at\na,{TARGET},04/03/2025\n"

    assert "Line 2: '04/03/2025' may start with the day or with the month" in run(doubtful)
    assert not table()
    run(f"{doubtful}b,{TARGET},25/03/2025\n")
    assert table("created_at")["a"].month == 3


def test_a_code_that_a_spreadsheet_took_for_a_number_comes_from_its_url(run):
    run(f"shortCode,shortUrl,longUrl\n7,s.test/007,{TARGET}\n1.00E+05,s.test/1e5,{TARGET}\n")

    assert list(table()) == ["007", "1e5"]


def test_so_does_a_code_that_it_took_for_a_date_a_truth_value_or_a_formula(run):
    saved = {"dec25": "25-Dec", "may2024": "May-24", "3-4": "3/4/2025", "1-10": "01. Okt"}
    saved |= {"true": "TRUE", "-sale": "#NAME?"}
    rows = (f"{cell},s.test/{code},{TARGET}\n" for code, cell in saved.items())

    run(f"shortCode,shortUrl,longUrl\n{''.join(rows)}corrected,s.test/api,{TARGET}\n")

    assert list(table()) == [*saved, "corrected"]


def test_a_tag_or_title_is_found_however_its_accents_are_stored(api, run):
    run(f"code,url,title,tags\na,{TARGET},Cafe\u0301,e\u0301te\u0301\n")

    for query in ("q=Caf\u00e9", "q=Cafe\u0301", "tag=\u00e9t\u00e9", "tag=e\u0301te\u0301"):
        assert len(api.get(f"{LINKS}?{query}").json()["results"]) == 1


def test_terminal_colours_leave_nothing_in_a_title_or_tag(run):
    run(f"code,url,title,tags\na,{TARGET},\x1b[1;31mRed\x1b[0m mill,\x1b[32mnew\x1b[m\n")

    assert table("title", "tag_text") == {"a": ("Red mill", "|new|")}


def test_the_same_code_on_another_domain_is_another_link(api, run, short_host):
    make(api, f"{TARGET}/other", code="007", domain=short_host)

    assert "1 created" in run(f"code,url\n007,{TARGET}\n")
    assert "1 unchanged" in run(f"code,url\n007,{TARGET}\n")


def test_each_bad_row_is_named_and_the_others_are_imported(api, run):
    make(api, code="gone")
    api.delete(f"{LINKS}/gone")
    make(api, f"{TARGET}/by-api", code="made")
    ShortLink.objects.create(account=Account.objects.create(name="b"), code="theirs", url=TARGET)
    rows = {
        "a,javascript:alert(1),1,": "must be http, https, ",
        f"a b\x1b[2J,{TARGET},1,": "'a b\\x1b[2J': A code holds",
        f",{TARGET},1,": "code is missing",
        "404,,1,": "URL is missing",
        "total,,,": "URL is missing",
        f"e,{TARGET},1,,extra": "more cells",
        f'f,"{TARGET},1,': "quotation mark",
        f"first,{TARGET}/other,1,": "Line 2 has the code first too",
        f"gone,{TARGET},1,": "deleted",
        f"made,{TARGET},1,": "from elsewhere",
        f"theirs,{TARGET},1,": "another account",
    }

    printed = run(
        "\n".join(["code,url,clicks,created", f"first,{TARGET}", *rows, f"last,{TARGET}"])
    )

    *complaints, summary, error = printed.splitlines()
    for line, (cause, complaint) in enumerate(zip(rows.values(), complaints, strict=True), start=3):
        assert complaint.startswith(f"Line {line}: ")
        assert cause in complaint
    assert summary == "Links: 2 created, 0 updated, 0 unchanged, 11 refused."
    assert error.startswith("Error")
    assert table("url")["made"] == f"{TARGET}/by-api"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "No header"), (b"a,b\n1,2", "No header"), (b"PK\x03\x04", "as CSV")],
)
def test_a_file_that_is_no_export_is_refused_with_the_cause(run, content, cause):
    assert cause in run(content)


def test_a_dry_run_tells_what_would_happen_and_writes_nothing(run):
    changes = Change.objects.count()

    assert "nothing saved: 3 created" in run(SHLINK, "--dry-run", "--account", "new")

    assert (table(), Account.objects.count(), Change.objects.count()) == ({}, 1, changes)


def test_a_second_run_updates_and_keeps_the_clicks_counted_meanwhile(api, run):
    assert visit(api, "/s/Xk3fP").status_code == 404
    run(SHLINK)
    assert visit(api, "/s/Xk3fP").status_code == 302
    buffer.pending.flush()

    printed = run(SHLINK.replace("menu?day=mon&veg", "new").replace(",41", ",45"))

    assert "0 created, 1 updated, 2 unchanged" in printed
    assert table("clicks")["Xk3fP"] == 46
    assert visit(api, "/s/Xk3fP")["Location"] == "https://example.org/new"


def test_an_export_round_trips_and_holds_no_formula(api, run, short_host):
    run(SHLINK)
    make(api, code="-1", title='=HYPERLINK("x")', tags=["@a, b", "c"], card={"title": "'+1"})
    make(api, code="s/007", domain="go.test", expires_at="2040-01-01T10:00:00.5+02:00", pinned=True)
    visit(api, "/s/Xk3fP")
    visit(api, "/s/-1", {"User-Agent": "curl/8"})
    buffer.pending.flush()
    before = exported()

    assert not [c for row in csv.reader(io.StringIO(before)) for c in row if c[:1] in list("=+-@")]
    assert "0 created, 0 updated, 5 unchanged" in run(before)
    ShortLink.objects.all().delete()
    assert "5 created" in run(before)
    assert exported() == before


@given(st.text("='+-@\"a ").map(str.strip))
def test_any_text_comes_back_from_its_cell(text):
    cell = cells.disarmed(text)

    assert not cell.startswith(tuple("=+-@"))
    assert cells.text_of(cell) == text


def test_a_running_service_serves_imported_codes_that_it_held_as_unknown(stack):
    def statuses():
        return {visit(stack, "/s/imported", base=base).status_code for base in stack.bases}

    assert statuses() == {404}
    stack.run("import_links", "-", input=f"code,url\nimported,{TARGET}\n")
    assert eventually(lambda: statuses() == {302})

    printed = stack.run("import_links", "-", input=f"code,url\nimported,{TARGET}/new\n").stdout
    assert "1 updated" in printed
    assert eventually(lambda: visit(stack, "/s/imported").headers["Location"] == f"{TARGET}/new")
