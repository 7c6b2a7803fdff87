"""Derives a title for a link from its URL alone."""

import re
import unicodedata
from urllib.parse import unquote

from ada_url import URL, idna_to_unicode

from fetcher.extraction.page import MAX_NAME, MAX_TITLE
from fetcher.extraction.text import clean_text

_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp|cfm)$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"\d{5,}|(?=.*\d)[0-9a-f]{8,}", re.IGNORECASE)
_LATIN_LOOK_ALIKES = frozenset("аысԁеԍһіюјкӏорԗԛѕтԝхуъьҽпгѵѡвмнαικνορτυχεηγωոսօհզց")
_CONFUSING_LATIN = re.compile("[ıȷĸſǀ-ǃ\u0250-\u02ff\u1d00-\u1e9d\u1ea0-\u1eff\u2c60-\uabff]")
_WRITTEN_TOGETHER = frozenset({"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL"})


def title_from_url(url: str) -> str:
    """The words of the path, if it has any, and the host."""
    try:
        address = URL(url)
    except ValueError:
        return clean_text(url, MAX_TITLE) or "Link"
    host = readable_host(address.hostname)[-MAX_NAME:]
    segments = reversed(address.pathname.split("/")[-4:])
    words = next(filter(None, map(_words_of, segments)), None)
    return " – ".join(filter(None, (words, host))) or "Link"


def readable_host(host: str) -> str:
    """A parsed host without "www.", in Unicode unless it could be a homograph of another name."""
    host = host.rstrip(".")
    host = host.removeprefix("www.") if host.count(".") > 1 else host
    if "xn--" not in host:
        return host
    labels = idna_to_unicode(host).split(".")
    return ".".join(labels) if all(_is_safe_label(label, labels[-1]) for label in labels) else host


def last_segment(url: str) -> str:
    return unquote(URL(url).pathname.rstrip("/").rpartition("/")[2])


def _words_of(segment: str) -> str | None:
    words = re.split(r"[-_+\s]+", _PAGE_SUFFIX.sub("", unquote(segment[:1000])))
    words = [word for word in words if word and not _IDENTIFIER.fullmatch(word)]
    if sum(word.isalpha() for word in words) < 2:  # One word is usually a route or an id.
        return None
    text = " ".join(words)
    return clean_text(text[0].upper() + text[1:], MAX_TITLE - MAX_NAME - len(" – "))


def _is_safe_label(label: str, top_level: str) -> bool:
    """Whether a Unicode label is free of symbols, mixed scripts and Latin look-alikes."""
    if label.isascii():
        return True
    characters = set(label) - set("-0123456789")
    scripts = {unicodedata.name(character, "?").split()[0] for character in characters}
    if any(unicodedata.category(character)[0] not in "LM" for character in characters):
        return False
    if characters <= _LATIN_LOOK_ALIKES and top_level.isascii():
        return False
    return (len(scripts) == 1 or scripts <= _WRITTEN_TOGETHER) and not _CONFUSING_LATIN.search(
        label
    )
