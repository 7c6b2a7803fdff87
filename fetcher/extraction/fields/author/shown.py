"""The author in the visible byline, ignoring those of comments, photos and teasers."""

import re
from collections.abc import Iterator
from itertools import islice

from fetcher.extraction.dates import dates_in, is_deadline
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.outline import BREAK, lines_of
from fetcher.extraction.fields.author import marked
from fetcher.extraction.fields.author.bylines import byline_in, lead_in_of
from fetcher.extraction.fields.author.credited import first_of, listed
from fetcher.extraction.fields.author.person_names import is_full_name, is_person
from fetcher.extraction.fields.rules import Rule

_CREDIT = re.compile(r"\b(?:photo|foto|image|bild|illustrat|theme|design|powered)|©", re.IGNORECASE)
_SIGNATURE = re.compile(r"Aut(?:hor|or(?:in)?|eur) ?:")
_DATELINE_PARTS = re.compile(r" [-–|·•/] ")
_NOUN = re.compile(r"\w{5}(?:ung|ungen|heit|keit|schaft|tion|ität|ische[nrs]?|ment)\b")
_INITIAL = re.compile(r"\b[A-Z]\. ")
_MOST_WORDS = 16


def _in_lines(page: Evidence, lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        lead_in = len(line) < 300 and lead_in_of(line)
        if not lead_in or len(line.split()) > _MOST_WORDS:
            continue
        if _CREDIT.match(lead_in) or (index and _CREDIT.search(lines[index - 1][-25:])):
            continue
        names = listed(page, [byline_in(lines[index : index + 10])])
        first = first_of(names)
        is_unmistakable = len(lead_in.split()) > 1 or ":" in lead_in  # Unlike a bare "by".
        if is_full_name(first) or (is_unmistakable and first and " " not in first):
            yield names


def _under_headline(page: Evidence) -> Iterator[str]:
    """Bylines under the headline, full names first: the posting account may precede the writer."""
    found = _in_lines(page, page.outline.lines_after[:15])
    return iter(sorted(found, key=lambda names: " " not in names))


def _right_under_headline(page: Evidence) -> Iterator[str]:
    """What counts only in the first lines: "by" and one word, or a list of a paper's authors."""
    for line in page.outline.lines_after[:3]:
        words = line.split(maxsplit=2)
        if len(words) == 2 and words[0].lower() == "by":
            yield listed(page, words[1:])
        elif _is_list_of_people(line):
            yield listed(page, [line])


def _is_list_of_people(line: str) -> bool:
    """Three names or more. An initial tells them from a subtitle in capitals."""
    if len(line) > 200 or line.count(",") < 2 or not _INITIAL.search(line):
        return False
    return all(is_person(name.removeprefix("and ")) for name in line.split(", "))


def _beside_date(page: Evidence) -> Iterator[str]:
    """An unlabelled name in a dateline: "5 May 2021 | Ada Byron"."""
    for line in page.outline.lines_after[:8] + page.outline.lines_before[:3]:
        if len(line) < 100 and any(dates_in(line, True)) and not is_deadline(line):
            for part in (_DATELINE_PARTS.split(line)[-1], line):
                names = listed(page, [part])
                if is_person(first_of(names)) and not _NOUN.search(names):
                    yield names


def _further_down(page: Evidence) -> Iterator[str]:
    """A byline further down, if it starts with a capital and is the only one.

    In running text, "by" follows the title of a book, and several bylines belong to teasers.
    """
    lines = page.outline.lines_after[15:150]
    starts = (at for at, line in enumerate(lines) if len(line) < 100 and line[0].isupper())
    bylines = (lines[at : at + 10] for at in starts if lead_in_of(lines[at]))
    found = [name for byline in bylines if (name := next(_in_lines(page, byline), ""))]
    return iter(found[:1] if len(set(found)) == 1 and len(found) < 3 else ())


def _signature(page: Evidence) -> Iterator[str]:
    """The name after the page's only "Author:" label."""
    text = page.outline.pieces
    labels = list(islice(_SIGNATURE.finditer(text), 2))
    if len(labels) == 1 and text[: labels[0].start()].rstrip(" ").endswith(BREAK):
        pieces = text[labels[0].start() : labels[0].end() + 500]
        yield from _in_lines(page, lines_of(pieces)[:4])


BY_THE_HEADLINE: tuple[Rule, ...] = (
    ("html:byline", _under_headline),
    ("html:class", marked.by_the_headline),
)
RULES: tuple[Rule, ...] = (
    ("html:byline", _under_headline),
    ("html:class", marked.in_classes),
    ("html:author-link", marked.in_links),
    ("html:byline", lambda page: _in_lines(page, page.outline.lines_before[:6])),
    ("html:dateline", _beside_date),
    ("html:author-link", marked.in_profile_link),
    ("html:byline", _right_under_headline),
    ("html:text", _further_down),
    ("html:text", _signature),
)
