"""The encoding of a text file that an editor or a spreadsheet saved."""

import codecs

GUESSED_ENCODING = "cp1252"

_MARKS = {  # UTF-32 first, because its mark starts like that of UTF-16.
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}


def encoding_of(data: bytes) -> str:
    for marks, encoding in _MARKS.items():
        if data.startswith(marks):
            return encoding
    even, odd = data[:200:2], data[1:200:2]  # ASCII in UTF-16 has a zero in every other byte.
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    if even.count(0) > len(even) / 2:
        return "utf-16-be"
    return "utf-8" if _is_mostly_utf8(data) else GUESSED_ENCODING


def _is_mostly_utf8(data: bytes) -> bool:
    """A few broken bytes may be among it. Other encodings seldom form a valid sequence."""
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return sound >= broken
