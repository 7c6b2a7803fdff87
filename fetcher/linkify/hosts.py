"""Where a link starts: at a scheme, or at a host name under a public suffix."""

import re

from fetcher import urls

# Top-level domains that more often end a file's name. These need "www." or a path.
FILE_EXTENSIONS = frozenset("cab cc java md mk ml mov pm ps py rs sh so tf zip".split())

# Thai, Lao, kana, Han and Hangul are written with no space around a link, so a change of script
# is where the host starts or ends.
_UNSPACED = r"\u0e00-\u0eff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
_MARKS = r"\u0300-\u036f\u0900-\u0963\u0966-\u0dff"  # Accents and vowel signs, which \w omits.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])"
_LABEL = rf"(?:{_LETTER}++(?:-++{_LETTER}++)*+|[{_UNSPACED}]++)"
_INNER_LABELS = rf"(?:[\w{_MARKS}{_UNSPACED}-]{{1,63}}+\.(?=\w)){{0,20}}"

ORIGIN = re.compile(
    rf"""
    (?:
        (?<![a-z0-9]) (?P<scheme>[a-z]{{2,20}}+):// (?:[\w.:%+-]{{1,200}}+@)?
        (?: \[[0-9a-f:.]{{2,45}}\] | {_INNER_LABELS}{_LABEL} )
    |
        (?<![@/$]) (?<![\w-][_-]) (?<![^.]\.)  # Not within a path, an address or a longer name.
        (?: (?<!{_LETTER})(?={_LETTER}) | (?<![\w.]) )
        (?P<host>{_LABEL}\.{_INNER_LABELS}{_LABEL})
    )
    (?::\d{{1,5}}(?!\d))? (?:\.(?=/))?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_DEFANGED = re.compile(r"[\[({](?:\.|dot)[\])}]", re.IGNORECASE)
# What makes a dotted name something else: an email address, an identifier or a call.
_NOT_A_HOST = re.compile(r"[\w.+-]{0,64}@|_+[a-z0-9]|\(", re.IGNORECASE)


def is_link(origin: re.Match[str], path: str) -> bool:
    """Whether a match of `ORIGIN`, with the path after it, is meant as a link to a web page."""
    if _DEFANGED.match(origin.string, origin.end()):
        return False
    if scheme := origin["scheme"]:
        return scheme.lower() in ("http", "https")
    host = origin["host"]
    suffix = urls.public_suffix_of(host.lower())
    if suffix is None or _NOT_A_HOST.match(origin.string, origin.end()):
        return False
    if path.startswith("/") or host.lower().startswith("www."):
        return True
    lacks_a_space = host.rpartition(".")[2].istitle()  # As in "I agree.It works".
    return suffix not in FILE_EXTENSIONS and not lacks_a_space
