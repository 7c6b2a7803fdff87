"""Reads a response's status line and headers as leniently as browsers do."""

import http.client
import re
from collections import deque
from io import BufferedReader

from fetcher.egress.limits import MAX_HEAD_BYTES

MAX_FIELDS = 2000
MAX_SKIPPED_LINES = 100

_FIELD = re.compile(r"([!-9;-~]+)[ \t]*:")
_ENDS = (b"\r\n", b"\n", b"")


class HeadReader:
    """Parses the headers into `headers`, and shows http.client only those that frame the body.

    http.client refuses more than 100 headers or a long one, and drops all after a malformed line.
    """

    def __init__(self, stream: BufferedReader) -> None:
        self.headers = http.client.HTTPMessage()
        self._stream = stream
        self._lines: deque[bytes] = deque()
        self._skipped = 0

    def readline(self, limit: int) -> bytes:
        if self._lines:
            return self._lines.popleft()
        while (status := self._stream.readline(limit)) in (b"\r\n", b"\n"):
            self._skip()
        if status.startswith(b"HTTP/"):
            self.headers = self._read_headers()
            self._lines.extend([*_framing(self.headers), b"\r\n"])
        return status

    def flush(self) -> None:
        """Do nothing. http.client calls this when it closes a response."""

    def close(self) -> None:
        self._stream.close()

    def _read_headers(self) -> http.client.HTTPMessage:
        fields: list[tuple[str, list[str]]] = []
        parts: list[str] = []  # Of the value that a folded line would continue.
        while (raw := self._stream.readline(MAX_HEAD_BYTES)) not in _ENDS:
            line = raw.decode("latin-1").rstrip("\r\n").replace("\r", " ")
            if field := _FIELD.match(line):
                parts = [line[field.end() :]]
                fields.append((field[1], parts))
            elif parts and line.startswith((" ", "\t")):
                parts.append(line)
            else:
                parts = []
                self._skip()
            if len(fields) > MAX_FIELDS:
                raise http.client.HTTPException(f"There are more than {MAX_FIELDS} headers.")
        headers = http.client.HTTPMessage()
        for name, value in fields:
            headers[name] = " ".join(part.strip(" \t") for part in value)
        return headers

    def _skip(self) -> None:
        self._skipped += 1
        if self._skipped > MAX_SKIPPED_LINES:
            raise http.client.HTTPException("Too many header lines are malformed.")


def _framing(headers: http.client.HTTPMessage) -> list[bytes]:
    if "chunked" in ",".join(headers.get_all("transfer-encoding", [])).lower():
        return [b"Transfer-Encoding: chunked\r\n"]
    length = headers.get("content-length", "")[:100]
    return [f"Content-Length: {length}\r\n".encode("latin-1")]
