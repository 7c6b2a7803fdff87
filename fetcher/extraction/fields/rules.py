"""A rule names a source and reads its candidates. The first usable candidate wins."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from fetcher.extraction.evidence import Evidence, value_of

Reader = Callable[[Evidence], Iterable[str | None]]
Rule = tuple[str, Reader]
Cleaner = Callable[[str], str | None]

_MAX_CANDIDATES = 30


class Found(NamedTuple):
    value: str
    source: str


def matches(page: Evidence, rules: Iterable[Rule], clean: Cleaner) -> Iterator[Found]:
    for source, read in rules:
        for candidate in islice(read(page), _MAX_CANDIDATES):
            if candidate and (value := clean(candidate)):  # A blank must not hide the next rule.
                yield Found(value, source)


def first_match(page: Evidence, rules: Iterable[Rule], clean: Cleaner) -> Found | None:
    return next(matches(page, rules, clean), None)


def meta(name: str, *aliases: str) -> Rule:
    source = name if name.startswith(("og:", "twitter:", "article:")) else f"meta:{name}"
    return source, lambda page: page.metas(name, *aliases)


def json_ld(key: str, inner: str = "name") -> Rule:
    return "json-ld", lambda page: page.graph.about_page(key, inner)


def microdata(*names: str) -> Rule:
    return "microdata", lambda page: map(value_of, page.items(*names))
