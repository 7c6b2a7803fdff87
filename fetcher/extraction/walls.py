"""Detects walls and error pages, which a site serves instead of the requested page.

A real page may be about captchas or signing in, so keywords alone never decide: a wall must also
have little other text.
"""

import re
from collections.abc import Mapping

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.markup import Query
from fetcher.failures import Failure
from fetcher.sites import Site, site_of

CHALLENGE_STATUSES = (401, 403, 405, 429, 503)  # With these, only the body may show a bot wall.

_BOT_TITLES = (
    r"just a moment|one moment,? please|attention required|access denied|access to this page has "
    r"been (?:denied|blocked)|pardon our interruption|are you (?:a )?(?:robot|human)|robot check|"
    r"robot or human|(?:please )?verify(?:ing)? (?:that )?you(?: a|')re (?:a )?(?:human|not a "
    r"(?:ro)?bot)|(?:human|bot|browser) verification|security check(?:point)?|checking your "
    r"browser.{0,60}|making sure you're not a bot|ddos-guard|client challenge|captcha|request "
    r"rejected|you have been blocked|please wait for verification|nur einen moment|einen moment "
    r"bitte|un instant|un momento|um momento"
)
_LOGIN_TITLES = (
    r"(?:please )?(?:log|sign)[ -]?(?:in|on)(?: (?:to|or|with) .{1,40}| required)?|"
    r"log into .{1,30}|authentication required|anmeld(?:en|ung)|einloggen|connexion|"
    r"se connecter|iniciar sesi[oó]n|accedi|inloggen|entrar|вход|войти|ログイン|登录|로그인"
)
_CONSENT_TITLES = (
    r"before you continue.{0,40}|bevor sie (?:zu .{1,30} weitergehen|fortfahren)|avant "
    r"d'acc[ée]der.{0,40}|antes de ir a .{1,30}|(?:cookie )?consent|cookie ?wall|privacy gate|"
    r"we value your privacy|your privacy choices|zustimmung"
)
_ERROR_TITLES = (
    r"(?:(?:oops|sorry|error|fehler|erreur|http)\W{1,3})?(?:[45]\d\d\W{1,3})?(?:(?:page|file|"
    r"article|content) not found|not found|(?<=403 )forbidden|"
    r"internal server error|bad gateway|service "
    r"(?:temporarily )?unavailable|seite (?:wurde )?nicht gefunden|"
    r"page (?:non trouvée|introuvable)|"
    r"p[áa]gina n(?:o|ão) encontrada|pagina non trovata|страница не найдена)(?:\W{1,3}404\W?)?|"
    r"(?:error|fehler|erreur) [45]\d\d|404(?: error)?|database error"
)
_TITLES = (  # (failure, title pattern, the most text that such a page has)
    (Failure.BOT_WALL, re.compile(_BOT_TITLES), 1200),
    (Failure.LOGIN_WALL, re.compile(_LOGIN_TITLES), 5000),
    (Failure.CONSENT_WALL, re.compile(_CONSENT_TITLES), 3000),
    (Failure.HTTP_ERROR, re.compile(_ERROR_TITLES), 5000),
)
_TITLE_PARTS = re.compile(r" [-–—|·•:/»] ")
_ADDRESSES = (
    (
        Failure.LOGIN_WALL,
        re.compile(r"/(?:log[-_]?in|sign[-_]?in|authwall|wp-login|servicelogin)(?:\.\w+)?/?$"),
    ),
    (
        Failure.CONSENT_WALL,
        re.compile(r"/(?:(?:cookie-?|collect)?consent|cookie-?wall|zustimmung)/?$"),
    ),
    (Failure.BOT_WALL, re.compile(r"/(?:sorry/index|(?:show|validate)?captcha)/?$")),
)
_RETURN_PARAMETER = re.compile(
    r"[?&][\w.-]{0,30}(?:next|return|redirect|continue|url|dest|from|target|back)"
)
# Found in vendors' challenge pages, but not in the scripts that they add to ordinary pages.
_CHALLENGE_MARKS = (
    "_cf_chl_opt",
    "cf-browser-verification",
    "captcha-delivery.com",
    "px-captcha",
    "incapsula incident id",
    "_incapsula_resource?cwudnsai",
    "/errors/validatecaptcha",
    "awswafintegration.",
    "anubis_challenge",
    "/.within.website/x/cmd/anubis/",
    "been blocked by network security",
    "sucuri_cloudproxy_js",
    "/.well-known/sgcaptcha",
    "enable javascript and cookies to continue",
    "unusual traffic from your computer",
)
_ERROR_PAGE_TITLE = re.compile(r"<title[^<>]{0,100}>([^<]{0,300})")
_PARAGRAPHS = Query("p")
_INPUTS = Query("input")
_SEARCHED_BYTES = 64 * 1024
_LITTLE_TEXT = 600


def wall_of(page: Evidence, html: bytes, site: Site | None = None) -> Failure | None:
    """The kind of wall or error page that this is, or None for a real page."""
    if wall := (site or site_of(page.address.host)).wall or _wall_by_address(page):
        return wall
    if _is_article(page):
        return None
    parts = _parts_of(page.title or page.meta.get("og:title", [""])[0])
    for failure, titles, most_text in _TITLES:
        title = next(filter(titles.fullmatch, parts), None)
        if title and _content_confirms(page, failure, title, most_text):
            return failure
    if "og:title" not in page.meta and page.says_less_than(_LITTLE_TEXT):
        return Failure.BOT_WALL if _has_challenge(_lowered(html[:_SEARCHED_BYTES])) else None
    return None


def is_challenge(headers: Mapping[str, str]) -> bool:
    """Whether a firewall marks the response as its own. AWS WAF's has the status 202."""
    is_marked = "cf-mitigated" in headers or "x-amzn-waf-action" in headers
    return is_marked or headers.get("x-vercel-mitigated") == "challenge"


def failure_of_error(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    """Classify a response with an error status. Takes linear time, and parses no HTML."""
    if is_challenge(headers) or status == 999:  # 999 is LinkedIn's.
        return Failure.BOT_WALL
    if status in CHALLENGE_STATUSES:
        html = _lowered(body)
        title = _ERROR_PAGE_TITLE.search(html)
        is_titled = (
            status != 401 and title and any(map(_TITLES[0][1].fullmatch, _parts_of(title[1])))
        )
        if is_titled or _has_challenge(html):
            return Failure.BOT_WALL
    return Failure.LOGIN_WALL if status == 401 else Failure.HTTP_ERROR


def _wall_by_address(page: Evidence) -> Failure | None:
    path = page.address.path[-100:].lower()
    for failure, ending in _ADDRESSES:
        if ending.search(path):
            has_form = failure is Failure.LOGIN_WALL and _asks_for_password(page)
            if has_form or _RETURN_PARAMETER.search(page.address.query.lower()):
                return failure
    return None


def _parts_of(title: str) -> list[str]:
    parts = _TITLE_PARTS.split(" ".join(title[:300].lower().replace("’", "'").split()))
    return [part.rstrip(".…!? ") for part in (parts[0], parts[-1])]


def _is_article(page: Evidence) -> bool:
    return bool(page.graph.works) or "article:published_time" in page.meta


def _content_confirms(page: Evidence, failure: Failure, title: str, most_text: int) -> bool:
    """Whether the page's content confirms the failure that its title suggests."""
    if failure is Failure.LOGIN_WALL:
        if _asks_for_password(page):
            return page.says_less_than(most_text) and not _has_prose(page)
        # Sign-in pages have descriptions too, but "Log in to the future" with one is an essay.
        is_essay = title.count(" ") > 3 and page.metas("og:description")
        return not is_essay and page.says_less_than(_LITTLE_TEXT)
    if failure is not Failure.HTTP_ERROR and page.metas("og:description"):
        return False
    return page.says_less_than(most_text) and (
        failure is Failure.CONSENT_WALL or not _has_prose(page)
    )


def _has_prose(page: Evidence) -> bool:
    lengths = (len(paragraph.text()) for paragraph in page.root.find(_PARAGRAPHS, 50))
    return sum(length for length in lengths if length > 150) > _LITTLE_TEXT


def _asks_for_password(page: Evidence) -> bool:
    kinds = (field.attributes.get("type") or "" for field in page.root.find(_INPUTS))
    return any(kind.lower() == "password" for kind in kinds)


def _lowered(html: bytes) -> str:
    return html.decode(errors="replace").lower()


def _has_challenge(html: str) -> bool:
    return any(mark in html for mark in _CHALLENGE_MARKS)
