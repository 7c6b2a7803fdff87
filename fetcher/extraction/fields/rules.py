"""A rule is a source name and a function that reads candidates. The first usable one wins."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from fetcher.extraction.document.evidence import Evidence, value_of

Reader = Callable[[Evidence], Iterable[str | None]]
Rule = tuple[str, Reader]
Cleaner = Callable[[str], str | None]

_MAX_CANDIDATES = 30


class Found(NamedTuple):
    """An extracted value, and the name of the source that gave it."""

    value: str
    source: str


def matches(page: Evidence, rules: Iterable[Rule], clean: Cleaner) -> Iterator[Found]:
    """Yield every candidate that `clean` accepts, in rule order."""
    for source, read in rules:
        for candidate in islice(read(page), _MAX_CANDIDATES):
            if candidate and (value := clean(candidate)):  # A blank must not hide the next rule.
                yield Found(value, source)


def first_match(page: Evidence, rules: Iterable[Rule], clean: Cleaner) -> Found | None:
    return next(matches(page, rules, clean), None)


def meta(name: str, *aliases: str) -> Rule:
    """A rule that reads meta tags."""
    source = name if name.startswith(("og:", "twitter:", "article:")) else f"meta:{name}"
    return source, lambda page: page.metas(name, *aliases)


def json_ld(key: str, inner: str = "name") -> Rule:
    """A rule that reads a JSON-LD property, or its `inner` property if it is a node."""
    return "json-ld", lambda page: page.graph.about_page(key, inner)


def microdata(*names: str) -> Rule:
    """A rule that reads microdata properties."""
    return "microdata", lambda page: map(value_of, page.items(*names))
