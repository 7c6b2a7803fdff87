"""Scores extraction against a folder of labelled pages: python -m benchmarks.accuracy FOLDER"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from benchmarks.labelled_pages import LabelledPage, argument_parser, load
from fetcher.extraction import read_page
from fetcher.extraction.page import Details, Page

_QUOTES = re.compile('["`´‘-‟′″«»‹›]')
_DASHES = re.compile("[‐-―−]")
_SIZE_AND_FORMAT = re.compile(r"(?:-\d+x\d+|-scaled|\.(?:avif|gif|jpe?g|png|webp))+$")
_UNDATED_TYPES = ("product", "collection", "listing", "service")
_BETWEEN_NAMES = re.compile(r"[,;&/|]| (?:and|und|et|y) ")


def comparable_text(text: str) -> str:
    text = unicodedata.normalize("NFKC", _DASHES.sub("-", _QUOTES.sub("'", text)))
    return " ".join(text.casefold().split())


def comparable_names(names: str | list[str]) -> set[str]:
    text = comparable_text(names if isinstance(names, str) else ";".join(names))
    text = re.sub("^(?:by|von|par|por) ", "", text)
    return {name.strip() for name in _BETWEEN_NAMES.split(text) if name.strip()}


def picture_name(url: str) -> str:
    """The file's name without its size and format, so that any copy of a picture counts."""
    path = unquote(unquote(urlsplit(url).path)).lower().rstrip("/")
    name = _SIZE_AND_FORMAT.sub("", path.rpartition("/")[2])
    return name if len(name) > 5 else path


LABELS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "title": ("title", comparable_text),
    "author": ("author", comparable_names),
    "date": ("published_at", lambda moment: moment[:10]),
    "site_name": ("site_name", comparable_text),
}

FACTS: dict[str, tuple[Callable[[Details], Any], int]] = {  # With the decimals that must agree.
    "price": (lambda details: details.price and details.price.amount, 2),
    "rating": (lambda details: details.rating and details.rating.value, 1),
    "duration_minutes": (lambda details: details.duration and details.duration / 60, 0),
}


def verdicts(labels: dict[str, Any], page: Page) -> Iterator[tuple[str, bool]]:
    """A field that is left empty is neither right nor wrong."""
    for label, (field, comparable) in LABELS.items():
        if label in labels:
            value = getattr(page, field)
            is_choice = isinstance(labels[label], list) and label != "author"
            choices = labels[label] if is_choice else [labels[label]]
            is_right = bool(value) and comparable(value) in map(comparable, choices)
            yield f"{label} right", is_right
            yield f"{label} wrong", bool(value) and not is_right
    for label, (read, decimals) in FACTS.items():
        if label in labels:
            value = read(page.details)
            accepted = labels[label] if isinstance(labels[label], list) else [labels[label]]
            rounded = {round(round(float(each), 2), decimals) for each in accepted}
            is_right = bool(value) and round(float(value), decimals) in rounded
            yield f"{label} right", is_right
            yield f"{label} wrong", bool(value) and not is_right
    if "image" in labels:
        names = labels["image"] if isinstance(labels["image"], list) else [labels["image"]]
        shown = picture_name(page.images[0].url) if page.images else None
        yield "image right", shown in map(picture_name, names)
    yield "description filled", bool(page.description)
    yield "image filled", bool(page.images)


def verdicts_by_type(saved: LabelledPage, page: Page) -> Iterator[tuple[str, bool]]:
    if saved.type == "forum":
        found = verdicts(saved.labels, page)
        yield from ((f"forum {name}", holds) for name, holds in found if name.startswith("author"))
    if saved.type in _UNDATED_TYPES and "date" in saved.absent:
        yield "no date where none is", not page.published_at


def report(pages: list[LabelledPage], parser: str, show_misses: str | None) -> None:
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for saved in pages:
        page = read_page(saved.path.read_bytes(), saved.url, parser=parser).page
        for measure, holds in (*verdicts(saved.labels, page), *verdicts_by_type(saved, page)):
            results[measure]["all"].append(holds)
            results[measure]["held out" if saved.is_held_out else "studied"].append(holds)
            if measure == f"{show_misses} right" and not holds and not saved.is_held_out:
                _print_miss(saved, page, measure.split()[0])
    parts = ("all", "studied", "held out")
    print(f"{'':24}", *(f"{part:>15}" for part in parts))
    for measure in sorted(results):
        print(f"{measure:24}", *(f"{_share(results[measure][part]):>15}" for part in parts))


def _print_miss(saved: LabelledPage, page: Page, label: str) -> None:
    field = LABELS[label][0]
    found = f"{getattr(page, field)!r} ({page.sources.get(field)})"
    print(f"{saved.path.stem}: {found}, not {saved.labels[label]!r}")


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes)}" if outcomes else "-"


if __name__ == "__main__":
    command = argument_parser(__doc__)
    command.add_argument("--misses", choices=LABELS, help="list them, on the studied sites only")
    options = command.parse_args()
    report(load(options.folder, options.manifest), options.parser, options.misses)
