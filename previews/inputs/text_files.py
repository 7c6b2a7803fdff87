"""Detect the encoding of a text file that an editor or a spreadsheet saved."""

import codecs

from charset_normalizer import from_bytes

GUESSED_ENCODING = "cp1252"

_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


class UnknownEncoding(ValueError):
    """The bytes are not text in any encoding that we detect."""


def encoding_of(data: bytes) -> str:
    """The name of a Unicode encoding or of Windows-1252. Raises `UnknownEncoding`."""
    match = from_bytes(
        data,
        # The library only settles on UTF-8 early if it has also tried ASCII.
        cp_isolation=["ascii", *_UNICODE, GUESSED_ENCODING],
        # Every byte must decode, but only the start is scored for noise. Otherwise one control
        # character in a cell can make UTF-8 score worse than the same bytes read as UTF-16.
        steps=1,
        chunk_size=32,
        threshold=1,  # The default suits prose, and rejects some lists of URLs as noise.
        preemptive_behaviour=False,  # A "charset=" in a URL says nothing about the file.
    ).best()
    if match is None:
        raise UnknownEncoding(
            "It cannot be read as Unicode or as Windows-1252. It may be damaged, or mix encodings."
        )
    return "utf-8" if match.encoding == "ascii" else codecs.lookup(match.encoding).name


def notice_of(encoding: str) -> str:
    """Tell the user how a file was read. Empty for UTF-8, and for a file with a byte order mark."""
    if encoding in ("utf-8", "utf-16", "utf-32"):
        return ""
    name = "Windows-1252" if encoding == GUESSED_ENCODING else encoding.upper()
    return f"The file is read as {name}, not UTF-8. If it mixes encodings, some letters are wrong."
