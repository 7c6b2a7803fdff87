"""Reading a response's head as leniently as browsers do."""

import http.client
import re
from io import BufferedReader

MAX_SKIPPED_LINES = 100

_FIELD = re.compile(rb"([!-9;-~]+)[ \t]*:")
_ENDS = (b"\r\n", b"\n", b"")


class HeadReader:
    """Stands between a stream and http.client, which drops all headers after a malformed one."""

    def __init__(self, stream: BufferedReader) -> None:
        self._stream = stream
        self._has_status = False
        self._may_fold = False
        self._skipped = 0

    def readline(self, limit: int) -> bytes:
        while True:
            line = self._stream.readline(limit)
            if not self._has_status or line in _ENDS or len(line) == limit:
                self._has_status, self._may_fold = not self._has_status, False
                return line
            if mended := self._mended(line):
                return mended
            self._skipped += 1
            if self._skipped > MAX_SKIPPED_LINES:
                raise http.client.HTTPException("Too many header lines are malformed.")

    def flush(self) -> None:
        """Closing a response calls it."""

    def close(self) -> None:
        self._stream.close()

    def _mended(self, line: bytes) -> bytes | None:
        line = line.rstrip(b"\r\n").replace(b"\r", b" ") + b"\r\n"
        if field := _FIELD.match(line):
            self._may_fold = True
            return field[1] + b":" + line[field.end() :]
        self._may_fold &= line.startswith((b" ", b"\t"))
        return line if self._may_fold else None
