import pytest

from tests.support.markup import meta

NEW = "https://valley.example/new"
PROSE = "<p>The mill turns again after forty years.</p>" * 20


@pytest.mark.parametrize(
    "script",
    [
        'location.replace("/new")',
        "window.location.href = '/new';",
        "// Move on, if you can.\ndocument.location='/new'",
        r'top.location.assign("https:\/\/valley.example\/\x6eew");',
        'var to = "/new"; window.location.replace(to);',
        'location.href = "/new" + location.hash;',
        'setTimeout(function () { location.href = "/new"; }, 3000);',
        'window.addEventListener("load", () => location.replace(`/new`));',
    ],
)
def test_a_stubs_plain_script_leads_on(read, script):
    assert read(f"<title>Redirecting</title><script>{script}</script>").refresh_url == NEW


@pytest.mark.parametrize(
    "script",
    [
        'if (!signedIn) location.href = "/new";',
        'isPhone && location.replace("/new")',
        'function leave() { location.href = "/new"; }',
        'document.addEventListener("click", () => location.replace("/new"));',
        'setTimeout(() => location.replace("/new"), 600000);',
        'location.href = "/new" + id;',
        'var to = "/new"; to += id; location.href = to;',
        '/* location.href = "/new" */',
        "log(\"location.href = '/new'\")",
        'var location = "/new";',
        'shop.location = "/new";',
        'document.cookie = "a=1"; location.href = "/new";',
        'location.href = "javascript:go()"',
        'location.href = "#/home"',
    ],
)
def test_a_script_that_may_not_move_on_does_not(read, script):
    assert read(f"<title>Planner</title><script>{script}</script>").refresh_url is None


@pytest.mark.parametrize(
    "mover",
    [
        '<meta http-equiv=refresh content="5; url=/new">',
        "<script>location='/new'</script>",
        "<body onload=\"location='/new'\">",
    ],
)
def test_only_a_page_without_content_of_its_own_is_left(read, mover):
    assert read(mover).refresh_url == NEW
    for content in (PROSE, meta("og:title", "The mill"), "<title>Page not found</title>"):
        assert read(content + mover).refresh_url is None
