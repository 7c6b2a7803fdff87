"""The family of a visitor's device and browser. Nothing else of the User-Agent header is kept."""

import functools
import re

from shortlinks.clicks.user_agents import MAX_LENGTH

MOBILE = ("ios", "android", "mobile")

# The first match wins. Browsers name those that they derive from, so the derived come first.
DEVICES = {
    "mobile": re.compile(r"windows phone|kaios|blackberry|bb10"),  # These also claim to be Android.
    "ios": re.compile(r"iphone|ipad|ipod|\bios\b|crios/|fxios/|edgios/"),
    "android": re.compile(r"android"),
}
OTHER_DEVICES = {
    "mobile": re.compile(r"mobi|tablet|opera mini"),
    "desktop": re.compile(r"windows|macintosh|x11|\bcros\b|linux"),
}
BROWSERS = {
    "in-app": re.compile(
        r"fban/|fb_iab|instagram|; wv\)|micromessenger|\bline/|snapchat|linkedinapp"
    ),
    "edge": re.compile(r"\bedg(?:e|a|ios)?/"),
    "opera": re.compile(r"\bop[rt]/|opera|opios/"),
    "samsung": re.compile(r"samsungbrowser/"),
    "firefox": re.compile(r"firefox/|fxios/"),
    "chrome": re.compile(r"chrome/|crios/|chromium/"),
    "safari": re.compile(r"safari/"),
}
LABELS = {
    "ios": "iOS",
    "mobile": "Other mobile",
    "in-app": "In an app",
    "samsung": "Samsung Internet",
}


def families(header: bytes) -> tuple[str, str]:
    """The device's family, which is empty if it is not known, and the browser's."""
    return _families(header[:MAX_LENGTH])


def label(family: str) -> str:
    """A family's name for people."""
    return LABELS.get(family, family.capitalize())


@functools.lru_cache(maxsize=8192)
def _families(header: bytes) -> tuple[str, str]:
    text = header.decode("latin-1").lower()
    device = _first(DEVICES, text) or _first(OTHER_DEVICES, text)
    return device, _first(BROWSERS, text) or "other"


def _first(patterns: dict[str, re.Pattern[str]], text: str) -> str:
    return next((family for family, pattern in patterns.items() if pattern.search(text)), "")
