"""A CSV file as a program or a spreadsheet saved it: any encoding, separator or preamble."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from previews.inputs import text_files
from shortlinks.transfer import cells, columns

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

csv.field_size_limit(2**30)  # One cell of our own export holds all of a link's daily counts.


class Unreadable(Exception):
    """Nothing of the file can be imported. The message names the cause."""


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # By our names for the columns.
    fault: str = ""


class Sheet:
    def __init__(self, data: bytes, encoding: str = "") -> None:
        if data.startswith(WORKBOOKS):
            raise Unreadable("This is a workbook or an archive. Save the sheet as CSV.")
        try:
            self.encoding = encoding or text_files.encoding_of(data)
        except text_files.UnknownEncoding as error:
            raise Unreadable(f"{error} Save it as UTF-8, or see --encoding.") from None
        text = data.decode(self.encoding, "replace").lstrip("\ufeff").rstrip("\x1a\0")
        self._lines = io.StringIO(text, newline="").readlines()
        self._separator, self._header_line, self.headings = self._find_header()
        self._meanings = columns.meanings(self.headings)
        self.columns = set(filter(None, self._meanings))

    def __len__(self) -> int:
        return len(self._lines)

    def __iter__(self) -> Iterator[Row]:
        line = self._header_line
        while line < len(self._lines):
            start = line
            remaining = map(self._lines.__getitem__, range(start, len(self._lines)))
            reader = self._reader(remaining, self._separator, strict=True)
            try:
                for record in reader:
                    if "".join(record).strip() and record != self.headings:
                        yield self._row(line + 1, record)
                    line = start + reader.line_num
            except csv.Error:
                # An open quote swallows the lines after it, so go on from the very next one.
                yield self._lone_row(line)
                line += 1

    def contains(self, pattern: re.Pattern[str]) -> bool:
        return any(map(pattern.search, self._lines))

    def _lone_row(self, index: int) -> Row:
        text = self._lines[index]
        if text.count('"') % 2 == 0:  # Only something such as a space after a closing quote.
            with suppress(csv.Error):
                return self._row(index + 1, next(self._reader([text], self._separator)))
        return Row(index + 1, {}, "A quotation mark is not closed.")

    def _row(self, line: int, record: list[str]) -> Row:
        if "".join(record[len(self.headings) :]).strip():
            fault = f"It has more cells than the header. Put quotes around a {self._separator!r}."
            return Row(line, {}, fault)
        found = dict.fromkeys(self.columns, "")
        for column, cell in zip(self._meanings, record, strict=False):
            if column and not found[column]:
                found[column] = cells.text_of(cell)
        return Row(line, found)

    def _find_header(self) -> tuple[str, int, list[str]]:
        for separator in SEPARATORS:
            reader = self._reader(self._lines[:HEADER_WITHIN], separator)
            with suppress(csv.Error):
                for record in reader:
                    if columns.is_header(record):
                        return separator, reader.line_num, record
        raise Unreadable(
            "No header was found. It must name a short link or code, and its target, as the "
            "exports of Shlink, Dub, Bitly and YOURLS do; the simplest is: code,url\n"
            f"The file was read as {self.encoding}."
        )

    @staticmethod
    def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> "Reader":
        return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
