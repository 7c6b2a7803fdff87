"""DRF's JSON renderer and parser, on msgspec."""

from collections.abc import Mapping
from typing import IO, Any

import msgspec
from rest_framework import exceptions, parsers, renderers


def _plain_text(value: object) -> str:
    return str(value)[:]  # msgspec rejects str subclasses, and str() keeps a SafeString one.


class JSONRenderer(renderers.JSONRenderer):
    """Renders the same bytes as the fast path, and encodes msgspec structs directly."""

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        return b"" if data is None else msgspec.json.encode(data, enc_hook=_plain_text)


class JSONParser(parsers.JSONParser):
    """Rejects lone surrogates, NaN and excessive nesting, which DRF's parser does not catch."""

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
