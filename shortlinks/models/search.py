"""What a search for links matches."""

import unicodedata
from contextlib import suppress
from urllib.parse import quote, unquote

from django.db.models import Q

from backends.db.text_index import TextIndex
from fetcher import urls
from shortlinks import hosts
from shortlinks.codes import syntax

FIELDS = ("code", "url", "title", "tag_text")
INDEX = TextIndex("shortlinks_shortlink", FIELDS)
MAX_WORDS = 12


def matching(text: str) -> Q:
    """Links that have every word of the text in any order, or whose short address it is."""
    text = unicodedata.normalize("NFC", text.replace("\0", "").strip())
    words = list(dict.fromkeys(text.split()))
    found = Q(*map(containing, words if len(words) <= MAX_WORDS else [text]))
    if place := _place_named_by(text):
        domain, path = place
        found |= Q(domain=domain, code__in=syntax.candidates(syntax.without_plus(path) or path))
    elif len(words) == 1:  # A code, perhaps with the punctuation that followed it.
        # The word itself is found anyway, and with a second condition SQLite reads every link.
        codes = [code for code in syntax.candidates(text) if code.lower() != text.lower()]
        found |= Q(code__in=codes)
    return found


def containing(word: str) -> Q:
    """Links that have the word, in any case, in their code, target, title or tags."""
    return INDEX.containing(word, *_encoded_spellings(word))


def _encoded_spellings(word: str) -> list[str]:
    """A non-ASCII word as a target holds it: percent-encoded, or as punycode in the host."""
    if word.isascii():
        return []
    cases = (word, word.lower(), word.upper(), word.capitalize())
    spellings = [quote(case, safe="/:?&=#%+,;@", errors="replace") for case in cases]
    with suppress(urls.InvalidURL):
        url = urls.parse(word if "://" in word else f"https://{word}")
        spellings.append(f"{url.host}{url.pathname}".rstrip("/"))
    return list(dict.fromkeys(spellings))


def _place_named_by(text: str) -> tuple[str, str] | None:
    if text.startswith(hosts.PREFIXES):
        return hosts.MAIN, unquote(text[len(hosts.PREFIX) :].partition("?")[0])
    with suppress(urls.InvalidURL):
        return hosts.locate(urls.parse_typed(text))
    return None
