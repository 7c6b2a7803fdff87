"""What a link may be given, through the API."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import segno
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from moderation.models import Account, Reach
from moderation.targets import Target
from shortlinks import erasing, expiry
from shortlinks.clicks import buffer
from shortlinks.editing import tags
from shortlinks.models import ReservedHost, ShortLink, State, Summary, Tally
from tests.shortlinks.support import CRAWLER, LINKS, TARGET, make, visit

DE = {"country": ["DE"]}
PLACES = {
    "rule": lambda url: {"rules": [{"if": DE, "url": url}]},
    "variant": lambda url: {"split": [{"url": url, "weight": 1}]},
    "fallback": lambda url: {"fallback_url": url, "enabled": False},
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_every_target_is_checked_like_the_url_and_obeys_takedowns(api, place):
    link = make(api, code="a", **place("bad.test/ü"))
    assert visit(api, "/s/a", {"CF-IPCountry": "DE"})["Location"] == "https://bad.test/%C3%BC"

    api.post("/api/v1/takedowns", {"domain": "bad.test", "note": "Test"})

    assert visit(api, "/s/a", {"CF-IPCountry": "DE"}).json()["code"] == "removed"
    for url in ("https://bad.test/", "javascript:alert(1)", link["short_url"], "a.test/\r\nb", 5):
        assert api.post(LINKS, {"url": TARGET} | place(url)).json()["code"] == "invalid_url", url


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_an_erasure_reaches_every_target_and_the_clicks_still_add_up(api, place):
    make(api, code="a", **place("https://bad.test/"))
    visit(api, "/s/a")
    buffer.pending.flush()
    before = api.get("/api/v1/stats").json()["clicks"]

    erasing.erase(Target(Reach.DOMAIN, "bad.test"))

    assert "bad.test" not in str([table.objects.values() for table in (ShortLink, Tally, Summary)])
    assert sum(row["clicks"] for row in api.get("/api/v1/stats").json()["by_variant"]) == before


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"rules": {"if": DE}}, "Give a list"),
        ({"rules": [{"if": {}, "url": TARGET}]}, "needs a condition"),
        ({"rules": [{"if": {"city": ["Bonn"]}, "url": TARGET}]}, "'city' is no condition"),
        ({"rules": [{"if": {"country": ["Germany"]}, "url": TARGET}]}, "country code"),
        ({"rules": [{"if": {"device": ["tv"]}, "url": TARGET}]}, "one of ios"),
        ({"rules": [{"if": {"after": "soon"}, "url": TARGET}]}, "not a time"),
        ({"rules": [{"if": DE, "url": TARGET}] * 51}, "at most 50"),
        ({"split": [{"url": TARGET, "weight": 0}]}, "above 0"),
        ({"split": [{"url": TARGET, "weight": -1}]}, "Variant 1: A weight"),
        ({"max_visits": 0}, "max_visits"),
        ({"password": "  "}, "A password has"),
        ({"password_hash": "x"}, "Unknown field"),
        ({"starts_at": "2040-01-02T00:00Z", "expires_at": "2040-01-01T00:00Z"}, "before it starts"),
        ({"url": "mailto:"}, "Nothing follows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, fields, cause):
    problem = api.post(LINKS, {"url": TARGET} | fields).json()

    assert (problem["status"], cause in problem["detail"]) == (400, True), problem


def test_a_target_of_another_scheme_redirects_and_is_never_fetched(api, settings):
    link = make(api, "mailto:rota@example.org?subject=In June", code="a")
    location = "mailto:rota@example.org?subject=In%20June"

    assert visit(api, "/s/a", {"User-Agent": CRAWLER})["Location"] == location
    assert f'href="{location}"' in visit(api, "/s/a+").text
    assert api.get("/api/v1/preview", {"url": link["short_url"]}).json()["status"] == "plain"
    assert api.post(LINKS, {"url": "spotify:track:a"}).status_code == 400
    settings.LINKCARD_LINK_SCHEMES = {"spotify"}
    make(api, "spotify:track:a")
    refusal = api.post(LINKS, {"url": "ftp://example.org"}).json()["detail"]
    assert "must be http, https or spotify, not ftp:" in refusal


def test_no_custom_code_can_take_a_generated_ones_capitals(api):
    code = next(c for c in (make(api)["code"] for _ in range(20)) if not c.isdigit())
    make(api, code="summers")

    assert api.post(LINKS, {"url": TARGET, "code": code.upper()}).status_code == 409
    make(api, f"{TARGET}/other", code="Summers")
    assert visit(api, "/s/Summers")["Location"] == f"{TARGET}/other"
    assert visit(api, f"/s/{code.upper()}.")["Location"] == TARGET


def test_reuse_gives_only_a_live_link_of_the_same_account_and_settings(api):
    def status(**fields):
        return api.post(LINKS, {"url": TARGET, "reuse": True} | fields).status_code

    ShortLink.objects.create(account=Account.objects.create(name="other"), code="b", url=TARGET)
    kinds = [{}, {"tags": ["a", "b"]}, {"password": "a"}, {"password": "b"}, {"code": "own"}]
    kinds += [PLACES["rule"](TARGET), {"max_visits": 1, "code": "once"}]
    assert [[status(**kind), status(**kind)] for kind in kinds] == [[201, 200]] * len(kinds)
    assert status(tags=["b", "a"]) == 200
    visit(api, "/s/once")
    assert status(max_visits=1) == 201

    wanted = [{"url": url, "reuse": True} for url in (f"{TARGET}/new", TARGET, f"{TARGET}/new")]
    first, old, again = api.post(f"{LINKS}/bulk", wanted).json()["results"]
    assert (again, old["code"]) == (first, "own")


def test_concurrent_requests_to_reuse_make_one_link(full_stack):
    body = {"url": f"{TARGET}/{datetime.now(UTC).timestamp()}", "reuse": True}

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: full_stack.post(LINKS, body), range(6)))

    assert sorted(answer.status_code for answer in answers) == [200] * 5 + [201]


def test_a_reserved_host_takes_only_its_accounts_new_links(api, short_host):
    make(api, domain=short_host, code="early")
    ReservedHost.objects.create(domain=short_host, account=Account.objects.create(name="other"))

    refused = api.post(f"{LINKS}/bulk", [{"url": TARGET}, {"url": TARGET, "domain": "GO.test"}])

    assert (refused.status_code, refused.json()["code"]) == (403, "domain_reserved")
    assert visit(api, "/s/early", {"Host": short_host}).status_code == 302
    ReservedHost.objects.update(account=api.account)
    make(api, domain=short_host)


def test_a_links_state_and_the_filter_for_it_agree(api):
    now = datetime.now(UTC)
    make(api, code="live", max_visits=1, starts_at=now)
    make(api, code="disabled", enabled=False, expires_at=now)
    make(api, code="scheduled", starts_at=now + timedelta(days=900))
    make(api, code="expired", expires_at=now, fallback_url=TARGET)
    make(api, code="used_up", max_visits=1)
    make(api, code="idle")
    visit(api, "/s/used_up")
    ShortLink.objects.exclude(code__in=["used_up", "disabled"]).update(
        active_at=now - timedelta(400)
    )

    expiry.mark_idle()

    for state in set(State) - {State.TAKEN_DOWN}:
        assert [(link.code, link.state) for link in ShortLink.objects.in_state(state)] == [
            (state, state)
        ]


def test_a_qr_code_has_its_size_and_colours(api):
    short_url = make(api, code="a")["short_url"]
    looks = {"size": 301, "color": "1d4ed8", "background": "ivory"}

    image = Image.open(io.BytesIO(api.get(f"{LINKS}/a/qr.png", looks).content)).convert("RGB")

    rows = [list(row) for row in segno.make_qr(short_url, error="m").matrix_iter()]
    scale, margin = divmod(301, len(rows))
    places = [margin // 2 + scale * n for n in range(len(rows))]
    colours = {(0x1D, 0x4E, 0xD8): 1, (255, 255, 240): 0}
    assert image.size == (301, 301)
    assert [[colours[image.getpixel((x, y))] for x in places] for y in places] == rows
    svg = api.get(f"{LINKS}/a/qr.svg", looks).text
    assert ('width="301"' in svg, "#1d4ed8" in svg) == (True, True)
    clear = api.get(f"{LINKS}/a/qr.png", {"background": "transparent"}).content
    assert Image.open(io.BytesIO(clear)).convert("RGBA").getpixel((0, 0))[3] == 0
    for bad in ({"size": 5000}, {"size": 32}, {"color": '"><script>'}, {"color": "white"}):
        assert api.get(f"{LINKS}/a/qr.png", bad).status_code == 400, bad


@given(st.lists(st.text('a,"é', min_size=1)))
def test_any_tags_come_back_from_their_text(given):
    assert tags.parse(tags.as_text(given)) == given
