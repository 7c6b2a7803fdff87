"""The syntax of codes, and which codes a visited path may stand for."""

import re
import unicodedata

from shortlinks.codes import ALPHABET, SHORTEST
from shortlinks.errors import InvalidLink
from shortlinks.hosts import MAIN

MAX_LENGTH = 100
ROUTE_NAMES = frozenset(
    "admin api bulk favicon.ico healthz images readyz robots.txt s static".split()
)
API_ENDINGS = ("/stats", "/qr.svg", "/qr.png")

# Punctuation that trails a link in a sentence. A code may end in DOUBTFUL, but never in STRAY.
STRAY = (
    "./,;:!?*'\"`|\\)]}>’‘”“»«›‹…–—。、，；：！？）」』】》،؟।"
    " \t\r\n\u00a0\u202f\u3000\u200b\u200e\u200f\u202c\u2060\u2069\ufeff"
)
DOUBTFUL = "_-~"

_PART = r"[A-Za-z0-9_~\-\x80-\U0010ffff][A-Za-z0-9_~.\-\x80-\U0010ffff]*(?<!\.)"
_CODE = re.compile(f"{_PART}(?:/{_PART})*")
_GENERATED = re.compile(f"[{ALPHABET}]{{{SHORTEST},12}}", re.IGNORECASE | re.ASCII)


def custom_code(text: str, domain: str) -> str:
    """Normalise and validate a code that an owner chose. Raises `InvalidLink`."""
    code = unicodedata.normalize("NFC", text.strip())
    if len(code) > MAX_LENGTH:
        raise InvalidLink("code", f"A code has at most {MAX_LENGTH} characters.")
    if not _is_well_formed(code):
        raise InvalidLink(
            "code",
            "A code holds letters, digits, - _ ~ and, between those, dots. "
            "Other characters are reserved.",
        )
    if "/" in code and domain == MAIN:
        raise InvalidLink("code", "A code may hold / only on a short host.")
    if code.lower() in ROUTE_NAMES or code.endswith(API_ENDINGS):
        raise InvalidLink("code", f"The code {code} is reserved: it has the name of a route.")
    return code


def candidates(path: str) -> list[str]:
    """The codes to look for, in order, given the path from the code on."""
    if path.isalnum() and path.isascii() and len(path) <= MAX_LENGTH:
        return [path] if path.islower() else _with_lower_case([path])
    path = unicodedata.normalize("NFC", path[: 2 * MAX_LENGTH])
    found = dict.fromkeys([path.rstrip(STRAY), path.rstrip(STRAY + DOUBTFUL)])
    return _with_lower_case([c for c in found if len(c) <= MAX_LENGTH and _is_well_formed(c)])


def as_generated(code: str) -> str | None:
    """The generated code that this could be, typed with capitals."""
    return code.lower() if code != code.lower() and _GENERATED.fullmatch(code) else None


def without_plus(path: str) -> str | None:
    """The path without its closing "+", which asks where a link leads. None if it has no "+"."""
    path = path.rstrip(STRAY)
    return path[:-1] if path.endswith("+") else None


def _with_lower_case(codes: list[str]) -> list[str]:
    return [*codes, *filter(None, map(as_generated, codes))]


def _is_well_formed(code: str) -> bool:
    """Outside ASCII, a code may hold letters, combining marks, digits and symbols such as emoji."""
    return _CODE.fullmatch(code) is not None and (
        code.isascii() or all(c.isascii() or unicodedata.category(c)[0] in "LMNS" for c in code)
    )
