import pytest

from fetcher.extraction import failure_of_error
from fetcher.failures import Failure
from tests.support.markup import article, meta

PROSE = "<p>" + "Puzzles that tell people from programs have a long history. " * 40
PASSWORD = "<form><input name=user><input type=password></form>"


@pytest.mark.parametrize(
    ("html", "failure"),
    [
        ("<title>Just a moment…</title>", Failure.BOT_WALL),
        ("<title>Attention Required! | Cloudflare</title>", Failure.BOT_WALL),
        ("<title>shop.example</title><script>window._cf_chl_opt={}</script>", Failure.BOT_WALL),
        (f"<title>Sign in · Tracker</title>{PASSWORD}", Failure.LOGIN_WALL),
        (
            "<title>Before you continue to Films</title><button>Accept</button>",
            Failure.CONSENT_WALL,
        ),
        ("<title>404 - Page not found</title>" + meta("og:title", "Shop"), Failure.HTTP_ERROR),
        ("<title>Seite nicht gefunden | Laden</title>", Failure.HTTP_ERROR),
        ("<div id=app></div>", Failure.NO_METADATA),
        (f"<title>Just a moment</title>{PROSE}", None),
        (f"<title>CAPTCHA - Encyclopedia</title><code>_cf_chl_opt</code>{PROSE}", None),
        (f"<title>404 Not Found - HTTP reference</title>{PROSE}", None),
        ("<title>Access denied</title>" + article(headline="Access denied"), None),
        ("<title>Just a Moment</title>" + meta("og:description", "A song."), None),
        ("<title>How captchas work</title>", None),
        ("<title>Forbidden - a novel</title>" + meta("og:type", "book"), None),
        (f"<title>Knitting forum</title>{PASSWORD}", None),
    ],
)
def test_a_wall_is_known_by_its_words_and_by_having_nothing_else(read, html, failure):
    assert read(html).failure == failure


@pytest.mark.parametrize(
    ("url", "failure"),
    [
        ("https://photos.example/accounts/login/?next=/p/1", Failure.LOGIN_WALL),
        ("https://accounts.google.com/v3/signin/identifier", Failure.LOGIN_WALL),
        ("https://consent.youtube.com/m?continue=x", Failure.CONSENT_WALL),
        ("https://paper.example/consent?redirect=/a", Failure.CONSENT_WALL),
        ("https://docs.example/commands/login", None),
        ("https://law.example/topics/consent", None),
    ],
)
def test_a_wall_is_known_by_its_address(read, url, failure):
    assert read("<title>Welcome</title>", url).failure == failure


@pytest.mark.parametrize(
    ("status", "headers", "body", "failure"),
    [
        (403, {"cf-mitigated": "challenge"}, b"", Failure.BOT_WALL),
        (503, {}, b"<TITLE>Just a moment...</TITLE>", Failure.BOT_WALL),
        (401, {}, b"<script src=//ct.captcha-delivery.com/c.js>", Failure.BOT_WALL),
        (401, {}, b"<title>Access denied</title>", Failure.LOGIN_WALL),
        (403, {}, b"<title>403 Forbidden</title>\xff", Failure.HTTP_ERROR),
        (404, {}, b"<title>Just a moment...</title>", Failure.HTTP_ERROR),
    ],
)
def test_an_error_status_is_told_from_a_challenge(status, headers, body, failure):
    assert failure_of_error(status, headers, body) == failure


@pytest.mark.parametrize(
    ("html", "is_shell"),
    [("<title>App</title>", True), (meta("og:title", "Mill"), False), (PROSE, False)],
)
def test_a_shell_has_scripts_and_nothing_to_say(read, html, is_shell):
    assert read(f"{html}<script src=/app.js></script>").is_shell is is_shell


@pytest.mark.parametrize("body", [PROSE, "<p>A short note.</p>"], ids=["long", "short"])
@pytest.mark.parametrize(
    "title",
    ["Access denied: how captchas fail", "Log in to the future", "Page not found, and other poems"],
)
def test_a_text_whose_title_sounds_like_a_wall_is_none(read, title, body):
    reading = read(meta("og:description", "An essay.") + f"<title>{title}</title>{body}")
    assert (reading.failure, reading.page.title) == (None, title)


def test_an_untagged_article_with_a_sign_in_box_is_no_wall(read):
    assert read(f"<title>Log in to the future</title>{PASSWORD}{PROSE}").failure is None
