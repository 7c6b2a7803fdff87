"""Undoes a body's content encodings as it arrives, in pieces of bounded size."""

from collections.abc import Iterator

import urllib3
from urllib3.response import (
    BrotliDecoder,
    ContentDecoder,
    DeflateDecoder,
    GzipDecoder,
    ZstdDecoder,
)

from fetcher.egress.limits import TransferLimits
from fetcher.failures import Failure, FetchError

PIECE_BYTES = 64 * 1024
MAX_LAYERS = 3

_DECODERS: dict[str, type[ContentDecoder]] = {
    "gzip": GzipDecoder,
    "x-gzip": GzipDecoder,
    "deflate": DeflateDecoder,
    "br": BrotliDecoder,
    "zstd": ZstdDecoder,
}


def decompressed(raw: urllib3.HTTPResponse, budget: TransferLimits) -> Iterator[bytes]:
    """The body, less its encodings. Names such as `none`, `utf-8` and `aws-chunked` are ignored.

    urllib3 would do this itself, but puts no bound on the layers between the first and the last,
    and waits for input while its Brotli decoder still holds output.
    """
    names = raw.headers.get("content-encoding", "").lower().replace(",", " ").split()
    layers = [_DECODERS[name] for name in names if name in _DECODERS]
    if len(layers) > MAX_LAYERS:
        raise FetchError(Failure.UNREADABLE)
    pieces: Iterator[bytes] = iter(lambda: raw.read1(PIECE_BYTES, decode_content=False), b"")
    for decoder in reversed(layers):
        pieces = _decoded(pieces, decoder(), budget)
    yield from pieces


def _decoded(
    pieces: Iterator[bytes], decoder: ContentDecoder, budget: TransferLimits
) -> Iterator[bytes]:
    taken = 0
    for data in pieces:
        taken += len(data)
        if taken > budget.max_bytes:  # A layer can be gigabytes that decode to nothing.
            raise FetchError(Failure.TOO_LARGE)
        try:
            while piece := decoder.decompress(data, PIECE_BYTES):
                yield piece
                data = b""
        except urllib3.HTTPResponse.DECODER_ERROR_CLASSES:
            raise FetchError(Failure.UNREADABLE) from None
