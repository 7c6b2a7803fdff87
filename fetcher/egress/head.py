"""Reads a response's status line and headers as leniently as browsers do."""

import http.client
import re
from io import BufferedReader

MAX_SKIPPED_LINES = 100

_FIELD = re.compile(rb"([!-9;-~]+)[ \t]*:")
_ENDS = (b"\r\n", b"\n", b"")


class HeadReader:
    """Repairs or skips malformed header lines, since http.client drops all headers after one."""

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
            if repaired := self._repaired(line):
                return repaired
            self._skipped += 1
            if self._skipped > MAX_SKIPPED_LINES:
                raise http.client.HTTPException("Too many header lines are malformed.")

    def flush(self) -> None:
        """Do nothing. http.client calls this when it closes a response."""

    def close(self) -> None:
        self._stream.close()

    def _repaired(self, line: bytes) -> bytes | None:
        line = line.rstrip(b"\r\n").replace(b"\r", b" ") + b"\r\n"
        if field := _FIELD.match(line):
            self._may_fold = True
            return field[1] + b":" + line[field.end() :]
        self._may_fold &= line.startswith((b" ", b"\t"))
        return line if self._may_fold else None
