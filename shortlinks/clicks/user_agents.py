"""Classifies a visitor as a person, a bot or a preview crawler, by the User-Agent header."""

import enum
import functools
import re
from collections import defaultdict

from crawlerdetect.providers import crawlers, exclusions

from fetcher.jobs import identity

MAX_LENGTH = 400
STEM = 3


class Agent(enum.Enum):
    PERSON = enum.auto()
    BOT = enum.auto()
    PREVIEWER = enum.auto()  # A bot that draws a card for a chat or a feed.


PERSON, BOT, PREVIEWER = Agent

# Only names that no app's built-in browser carries, because people must get the redirect.
_PREVIEWERS = re.compile(
    r"facebookexternalhit|facebot|twitterbot|slackbot|discordbot|telegrambot|linkedinbot|redditbot"
    r"|pinterestbot|skypeuripreview|microsoftpreview|bluesky cardyb|mattermost-bot|zulipurlpreview"
    r"|snap url preview|kakaotalk-scrap|vkshare|embedly|iframely|linkcardbot|summalybot"
    r"|^whatsapp/|^synapse|^mastodon/|\(mastodon/|^pleroma|^akkoma|^lemmy/"
    r"|steamchaturllookup|snapurlpreview|meta-externalhit|clickuplinkunfurler|discourse.{0,20}onebox"
    r"|linespider|yahoo link preview|blueskypreviewbot|friendica|google-pagerenderer"
    r"|developers\.google\.com/\+/web/snippet|pinterest\.com/bot|^pinterest/|^whatsapp$|notionembedder"
)
# Apps whose crawler and built-in browser carry the same name.
_APP_PREVIEWERS = re.compile(r"\b(?:viber|notion|tumblr|pinterest)")
_BUILT_IN_BROWSER = re.compile(r"applewebkit/.*(?:mobile|electron/|version/)")
# CrawlerDetect lists these apps as bots, but their in-app browsers send the same names.
_APPS = re.compile(
    r"\b(?:slack|whatsapp|mattermost|viber|notion|tumblr|outlook-ios|outlook-android)/\S*"
)
_PLAIN_START = re.compile(r"(?:\^|\\b)?((?:[\w ;/-]|\\\W){3})(?![?*{])")


def classify(header: bytes) -> Agent:
    return _classify(header[:MAX_LENGTH])


@functools.lru_cache(maxsize=8192)
def _classify(header: bytes) -> Agent:
    text = header.decode("latin-1").strip().lower()
    # Our own fetcher, whatever it is called, may follow another shortener's redirect here.
    if _PREVIEWERS.search(text) or text == identity.user_agent().lower():
        return PREVIEWER
    if _APP_PREVIEWERS.search(text) and not _BUILT_IN_BROWSER.search(text):
        return PREVIEWER
    if "applewebkit/" in text:
        text = _APPS.sub("", text)
    return BOT if not text or _crawlers.match(text) else PERSON  # Browsers always send the header.


class Crawlers:
    """CrawlerDetect's list, indexed by how its patterns start.

    The library tries all of them at every position, which for each new User-Agent would hold up
    the event loop as long as dozens of redirects do.
    """

    def __init__(self) -> None:
        self._harmless = re.compile("|".join(exclusions.data), re.IGNORECASE)
        self._by_stem: defaultdict[str, list[str]] = defaultdict(list)
        others = []
        for pattern in crawlers.data:
            start = _PLAIN_START.match(pattern)
            if start and "|" not in re.sub(r"\([^()]*\)", "", pattern):
                self._by_stem[start[1].replace("\\", "").lower()].append(pattern)
            else:
                others.append(pattern.removeprefix(r"[a-z0-9\-_]*"))  # Redundant, and slow.
        self._others = re.compile("|".join(others), re.IGNORECASE)
        self._compiled: dict[str, re.Pattern[str]] = {}

    def match(self, lower_case: str) -> bool:
        text = self._harmless.sub("", lower_case)
        stems = {text[at : at + STEM] for at in range(len(text))} & self._by_stem.keys()
        return any(self._starting(s).search(text) for s in stems) or bool(self._others.search(text))

    def _starting(self, stem: str) -> re.Pattern[str]:
        if stem not in self._compiled:
            self._compiled[stem] = re.compile("|".join(self._by_stem[stem]), re.IGNORECASE)
        return self._compiled[stem]


_crawlers = Crawlers()
