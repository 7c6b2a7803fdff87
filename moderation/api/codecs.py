"""JSON in and out."""

from collections.abc import Mapping
from typing import IO, Any

import msgspec
from rest_framework import exceptions, parsers, renderers


def _plain_text(value: object) -> str:
    return str(value)[:]  # msgspec takes no subclass, and str() leaves a SafeString as it is.


class JSONRenderer(renderers.JSONRenderer):
    """Gives the same bytes as the ASGI front, and takes msgspec's structs as they are."""

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else msgspec.json.encode(data, enc_hook=_plain_text)


class JSONParser(parsers.JSONParser):
    """Refuses lone surrogates, NaN and bottomless nesting, which the standard parser lets by."""

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            return msgspec.json.decode(stream.read().removeprefix(b"\xef\xbb\xbf"))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}") from None
