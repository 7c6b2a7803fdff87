"""The redirect as the front serves it, in both sizes."""

import secrets
from datetime import UTC, datetime, timedelta

from tests.shortlinks.support import BROWSER, LINKS, TARGET, make, visit
from tests.support.sites import eventually


def test_a_visit_is_an_uncached_302_to_the_target_as_it_was_typed(stack):
    link = make(stack, "https://bücher.example/caf%C3%A9/ü?q=a+b%20c&x='|'#top")

    for base in stack.bases * 2:
        response = visit(stack, f"/s/{link['code']}?ignored=1", base=base)
        assert response.status_code == 302
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Location"] == (
            "https://xn--bcher-kva.example/caf%C3%A9/%C3%BC?q=a+b%20c&x='|'#top"
        )


def test_the_visitors_query_is_forwarded_before_the_fragment(stack):
    code = make(stack, f"{TARGET}?a=1#top", forward_query=True)["code"]

    for query, joined in (("?b=%2F+x&c", "a=1&b=%2F+x&c"), ("", "a=1"), ("?a=2", "a=1&a=2")):
        assert visit(stack, f"/s/{code}{query}").headers["Location"] == f"{TARGET}?{joined}#top"


def test_what_sticks_to_a_link_in_a_sentence_is_ignored(stack):
    code = make(stack, code=f"Ü{secrets.token_hex(4)}")["code"]

    for ending in ("", "/", ".", ").", "%22", "_", "”"):
        assert visit(stack, f"/s/{code}{ending}").status_code == 302
    for path in (code.lower(), f"{code}x", f"{code}%00", "%FF", "", "a" * 3000):
        assert visit(stack, f"/s/{path}").status_code == 404


def test_errors_are_pages_for_browsers_and_problems_for_programs(stack):
    page = visit(stack, "/s/nothing", {"Accept": "text/html,*/*"})
    problem = visit(stack, "/s/nothing")

    assert "<h1>Link not found</h1>" in page.text
    assert problem.json()["code"] == "not_found"
    assert {page.headers["Cache-Control"], problem.headers["Cache-Control"]} == {"no-store"}
    assert stack.post("/s/nothing", {}).status_code == 405


def test_a_code_that_was_unknown_works_as_soon_as_it_is_made(stack):
    code = secrets.token_hex(5)
    assert {visit(stack, f"/s/{code}", base=base).status_code for base in stack.bases} == {404}

    make(stack, code=code)

    assert {visit(stack, f"/s/{code}", base=base).status_code for base in stack.bases} == {302}


def test_edits_takedowns_expiry_and_deletion_reach_every_process(stack):
    target = f"https://{secrets.token_hex(5)}.test/"
    code = make(stack)["code"]

    def everywhere(status, location=None):
        def answers():
            found = (visit(stack, f"/s/{code}", base=base) for base in stack.bases)
            return {(answer.status_code, answer.headers.get("Location")) for answer in found}

        return eventually(lambda: answers() == {(status, location)})

    def edit(**fields):
        assert stack.request("PATCH", f"{LINKS}/{code}", json=fields).ok

    assert everywhere(302, TARGET)
    edit(url=target)
    assert everywhere(302, target)
    takedown = stack.post("/api/v1/takedowns", {"url": target, "note": "Test"}).json()
    assert everywhere(410)
    stack.request("DELETE", f"/api/v1/takedowns/{takedown['id']}")
    assert everywhere(302, target)
    edit(expires_at=(datetime.now(UTC) + timedelta(seconds=0.3)).isoformat())
    assert everywhere(410)
    edit(expires_at=None)
    assert everywhere(302, target)
    stack.request("DELETE", f"{LINKS}/{code}")
    assert everywhere(410)


def test_clicks_are_counted_by_day_referrer_and_country_and_bots_apart(stack):
    code = make(stack)["code"]
    path = f"/s/{code}"
    stack.request("HEAD", path, headers={"User-Agent": BROWSER})
    visit(stack, f"{path}.", {"Referer": "https://www.News.example/a?me=1", "CF-IPCountry": "DE"})
    visit(stack, path, {"Referer": "http://news.example:81", "CF-IPCountry": "de"})
    visit(stack, path, {"Referer": "<b>", "CF-IPCountry": "<b>"}, base=stack.bases[-1])
    visit(stack, path, {"User-Agent": "curl/8.5.0"})

    def stats():
        return stack.get(f"{LINKS}/{code}/stats").json()

    assert eventually(lambda: (stats()["clicks"], stats()["bot_clicks"]) == (3, 1))
    assert sum(day["clicks"] for day in stats()["days"]) == 3
    assert stats()["referrers"] == [
        {"host": "news.example", "clicks": 2},
        {"host": None, "clicks": 1},
    ]
    assert stats()["countries"] == [{"country": "DE", "clicks": 2}, {"country": None, "clicks": 1}]
    assert stack.get(f"{LINKS}/{code}").json()["clicks"] == 3
