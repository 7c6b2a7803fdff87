"""Compresses the large values of a card's row into one, so that their shared texts count once."""

import sys
from pathlib import Path
from typing import Any

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# The names and phrases that most cards hold, which the compressor refers to instead of storing
# them. Stored rows need this very file: never edit it. Another one needs another FORMAT.
VOCABULARY = Path(__file__).with_name("vocabulary.txt").read_bytes()
FORMAT = b"\x01"
LEVEL = 6  # A tenth smaller than the default. Higher ones add mostly time.

EMPTY: dict[str, Any] = {"content": {}, "picture": None, "validators": None, "layers": ""}

_dictionary = zstd.ZstdDict(VOCABULARY, is_raw=True)
_compressor = zstd.ZstdCompressor(LEVEL, zstd_dict=_dictionary.as_digested_dict)  # It has a lock.


def pack(values: dict[str, Any]) -> bytes | None:
    """`values` has the names of `EMPTY`."""
    if values == EMPTY:
        return None
    fields = msgspec.json.encode([values["content"], values["picture"], values["validators"]])
    text = b"%b\n%b" % (fields, values["layers"].encode())
    return FORMAT + _compressor.compress(text, _compressor.FLUSH_FRAME)


def unpack(packed: bytes | memoryview) -> dict[str, Any]:
    if packed[:1] != FORMAT:
        raise ValueError("A card was stored in a format that this release does not know.")
    text = zstd.decompress(packed[1:], _dictionary)
    fields, _, layers = text.partition(b"\n")
    return dict(zip(EMPTY, [*msgspec.json.decode(fields), layers.decode()], strict=True))
