"""Takes the names out of a byline."""

import re

from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

_BY = (
    r"(?:(?:\w+ ){0,2}?(?:written|posted|published|story|words|text|artikel|beitrag|geschrieben|"
    r"erstellt|veröffentlicht|verfasst|gepostet|écrit|publié|escrito|publicado) )?"
    r"(?:by|von|par|por|door|(?-i:di(?= [A-Z])))\b:?"
)
_ROLE = (
    r"(?:authors?|autor(?:\W?in(?:nen)?|en|a|es|e)?|auteure?s?|автор)(?: ?:|$| (?=(?-i:[A-Z])))|"
    r"(?:text|redaktion) ?:"
)
LEAD_IN = re.compile(rf"\W{{0,3}}(?:{_BY}|{_ROLE}) ?", re.IGNORECASE)

_LATE_LEAD_IN = re.compile(r"(?:.{0,50}\d\W{0,2}|\w+) (?:by|par|por|von(?= \w+ \w)) ")

_END = re.compile(
    r" [-–—] | ?[|·•(/]| @|,? (?:on|am|le|el|in|for|für|at|um|updated|published|aktualisiert)\b|"
    r"(?<=[a-z]{5})\. |,? (?:\w+\.? )?(?=\d\d?,? \d{4})|,? \d"
)
_BETWEEN = re.compile(r" ?[,;] ?(?:and |und )?| (?:and|und|et|y|&) ", re.IGNORECASE)
_NO_NAME = re.compile(r"https?:|www\.|[@\[\]<>{}=?!:©%]|\.(?:com|net|org|[a-z]{2})$|^\W|^\d")
_NOBODY = frozenset(
    "admin administrator webmaster author authors autor autorin user super unknown anonymous "
    "null none undefined default by von about über follow folgen share teilen more mehr all alle "
    "posts view profile profil comments kommentare email e-mail mail contact kontakt twitter "
    "posted published publiziert veröffentlicht geschrieben written updated zuletzt agencies "
    "facebook home login the der die das dem den unser our your".split()
)
_JOB = re.compile(
    r"editor|reporter|correspondent|writer|contributor|redakteur|korrespondent|journalist|leiter|"
    r"director|manager|professor|columnist|^ph\.?d|^m\.?d\.?$",
    re.IGNORECASE,
)
_PARTICLES = frozenset(
    "von van de der den del della di da dos du la le zu al el bin ter v.".split()
)


def names_in(byline: str) -> list[str]:
    """ "By Ada Byron and Mary Shelley | 5 May" holds two."""
    text = repaired(byline[:1000], MAX_NAME) or ""
    if "//" in text[:8]:
        return []
    if lead_in := LEAD_IN.match(text):
        text = text[lead_in.end() :]
    elif late := _LATE_LEAD_IN.match(text):
        text = text[late.end() :]
    parts = [part.strip(" ,-–") for part in _BETWEEN.split(_END.split(text, 1)[0])]
    if len(parts) > 1 and " " in parts[0]:  # What follows a full name may be a job or a place.
        parts[1:] = [part for part in parts[1:] if is_full_name(part) and not _JOB.search(part)]
    return [part for part in parts if _could_be_name(part)]


def is_full_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 4 and all(word[0].isupper() for word in words)


def _could_be_name(text: str) -> bool:
    words = text.lower().split()
    if (
        not 1 <= len(words) <= 6
        or len(text) < 2
        or _NO_NAME.search(text)
        or words[-1].endswith("admin")
    ):
        return False
    return words[0] not in _NOBODY or (
        words[0] in ("the", "die", "der", "das") and is_full_name(text)
    )
