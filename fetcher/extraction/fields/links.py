"""The URLs that a page declares: canonical, feeds and oEmbed endpoint."""

from fetcher.extraction.addresses import parts_of
from fetcher.extraction.document.evidence import Attributes, Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, meta
from fetcher.extraction.oembed.endpoints import announced_endpoint
from fetcher.extraction.page import MAX_TITLE, Feed
from fetcher.extraction.text import repaired

CANONICAL_RULES: tuple[Rule, ...] = (
    ("link:canonical", lambda page: (link.get("href") for link in page.linked("canonical"))),
    meta("og:url"),
)
FEED_TYPES = frozenset({"application/rss+xml", "application/atom+xml", "application/feed+json"})

_MAX_FEEDS = 10


def canonical_url(page: Evidence) -> Found | None:
    found = first_match(page, CANONICAL_RULES, page.absolute)
    if (
        found
        and parts_of(found.value).is_home
        and not (page.address.is_home or page.address.path == "/")
    ):
        page.warnings.append("The canonical address is the home page, so it is ignored.")
        return None
    return found


def feed_links(page: Evidence) -> list[Attributes]:
    return [link for link in page.linked("alternate") if type_of(link) in FEED_TYPES]


def feeds(page: Evidence) -> list[Feed]:
    found: dict[str, Feed] = {}
    for link in feed_links(page)[: 3 * _MAX_FEEDS]:
        if url := page.absolute(link.get("href")):
            title = repaired(link.get("title") or "", MAX_TITLE)
            found.setdefault(url, Feed(url, title, type_of(link)))
    return list(found.values())[:_MAX_FEEDS]


def oembed_url(page: Evidence) -> str | None:
    links = page.linked("alternate") + page.linked("alternative")
    return announced_endpoint(links, page.base)


def type_of(link: Attributes) -> str:
    return (link.get("type") or "").partition(";")[0].strip().lower()
