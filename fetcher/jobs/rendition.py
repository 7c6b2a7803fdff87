"""A re-encoded image, as an isolated worker sends it to the trusted side."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_WIDTH = 1200
MAX_HEIGHT = 2400
MAX_WEBP_BYTES = 6 * 1024 * 1024  # Fits the worst case: full-size noise with noisy alpha.
MAX_TITLE_LENGTH = 300


class Rendition(Struct, frozen=True):
    webp: Annotated[bytes, Meta(min_length=1, max_length=MAX_WEBP_BYTES)]
    width: Annotated[int, Meta(ge=1, le=MAX_WIDTH)]
    height: Annotated[int, Meta(ge=1, le=MAX_HEIGHT)]
    blurhash: Annotated[str, Meta(pattern=r"\A[0-9A-Za-z#$%*+,\-.:;=?@\[\]^_{|}~]{6,64}\Z")]
    color: Annotated[str, Meta(pattern=r"\A#[0-9a-f]{6}\Z")]
    title: Annotated[str, Meta(max_length=MAX_TITLE_LENGTH)] | None = None  # A PDF's title.
