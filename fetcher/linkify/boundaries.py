"""Where a link ends, and the sentence around it goes on."""

import re
import unicodedata

CONTEXT = 200  # Characters before a link in which emphasis may have been opened.
MAX_DEPTH = 8  # Of brackets.

_QUOTES = {"«": "»", "‹": "›", "“": "”"}
_ENDS_A_LINK = "/_-=#&%@+$"  # Identifiers and tokens end in these, and sentences do not.
_PUNCTUATION = re.compile(r"[^\w/.%=&-]")
_NEXT_LINK = re.compile(r"[,;|]'?https?://|\|\|", re.IGNORECASE)
_PIPE_IN_PATH = re.compile(r"[^?#|]*+(?=\|)")
# Japanese goes on after a link with a particle, which is written in hiragana.
_BEFORE_PARTICLE = re.compile(r"[!-~]*[0-9A-Za-z](?=[\u3041-\u3096][^!-~]*$)")
_MORE_PATH = re.compile(r"[/?#&_-]|\.[0-9A-Za-z]")
_OPEN_UNDERSCORE = re.compile(r"(?<![\w/=-])_{1,3}(?:[^\s_][^_\n]*)?$")


def path_in(rest: str, before: str) -> str:
    """The link's path, query and fragment, from the `rest` of the word after its host."""
    if not rest.startswith(("/", "?", "#")):
        return ""
    if separator := _NEXT_LINK.search(rest):
        rest = rest[: separator.start()]
    for pattern in (_PIPE_IN_PATH, _BEFORE_PARTICLE):
        if match := pattern.match(rest):
            rest = match[0]
    for mark in ("**", "~~"):
        if before.endswith(mark):
            rest = rest.partition(mark)[0]
    return _trimmed(_balanced(rest), is_emphasised=bool(_OPEN_UNDERSCORE.search(before)))


def _balanced(path: str) -> str:
    """Cut at the first bracket or quotation mark that has no partner within the link."""
    opened: list[int] = []
    for match in _PUNCTUATION.finditer(path):
        character, index = match[0], match.start()
        if _opens(character):
            opened.append(index)
            if len(opened) > MAX_DEPTH:
                break
        elif _closes(character):
            if not opened:
                return path[:index]
            start = opened.pop()
            if not opened and _is_remark(path, start, index):
                return path[:start]
    return path[: opened[0]] if opened else path


def _is_remark(path: str, start: int, end: int) -> bool:
    """Whether a pair of brackets holds a remark after the link, as full-width ones often do."""
    previous = path[start - 1]
    follows_ascii = previous.isascii() and previous not in "_-="
    return not path[start].isascii() and follows_ascii and not _MORE_PATH.match(path, end + 1)


def _trimmed(path: str, *, is_emphasised: bool) -> str:
    """Drop closing punctuation, emphasis and emoji. Brackets that are left have a partner."""
    end = len(path)
    while end and (_is_trailing(path[end - 1]) or (is_emphasised and path[end - 1] == "_")):
        end -= 1
    return path[:end]


def _is_trailing(character: str) -> bool:
    if character in _ENDS_A_LINK or _closes(character):
        return False
    return unicodedata.category(character)[0] in "PSC" or character == "\ufe0f"


def _opens(character: str) -> bool:
    return character in _QUOTES or unicodedata.category(character) == "Ps"


def _closes(character: str) -> bool:
    return character in _QUOTES.values() or unicodedata.category(character) == "Pe"
