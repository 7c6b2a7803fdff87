"""Cleans a page that an isolated worker sent, since the worker may have been compromised.

The cleaners are built from the types in `page`, so a new field is covered once it is declared.
"""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

from msgspec import inspect

from fetcher.extraction import raw_bounds
from fetcher.extraction.addresses import inline_image, player_address, web_address
from fetcher.extraction.page import MAX_NAME, Page
from fetcher.extraction.text import clean_text

Cleaner = Callable[[Any], Any]  # Returns None for a value that cannot be used.


def checked(page: Page) -> Page:
    """A copy in which every text is plain and every address is a web address."""
    cleaned: Page = _clean_page(page)
    return cleaned


def _date(text: str) -> str | None:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return None
    return clean_text(text, MAX_NAME)


@lru_cache(maxsize=256)  # The names of fields and rules are few, and the same on every page.
def _term(text: str) -> str | None:
    return clean_text(text, MAX_NAME)


FORMATS: dict[str, Cleaner] = {
    "url": web_address,
    "player-url": player_address,
    "icon": lambda source: inline_image(source) or web_address(source),
    "date": _date,
    "term": _term,
    "raw-layers": raw_bounds.bounded,
}


def _cleaner_for(info: inspect.Type) -> Cleaner:
    match info:
        case inspect.Metadata(extra={"format": name}):
            return FORMATS[name]
        case inspect.Metadata():
            return _cleaner_for(info.type)
        case inspect.UnionType(types=(inner, inspect.NoneType())):
            return _cleaner_for(inner)
        case inspect.StrType(max_length=int(limit)):
            return partial(clean_text, limit=limit)
        case inspect.ListType():
            return partial(_clean_list, _cleaner_for(info.item_type))
        case inspect.DictType():
            return partial(_clean_dict, _cleaner_for(info.key_type), _cleaner_for(info.value_type))
        case inspect.StructType():
            return _struct_cleaner(info)
        case inspect.IntType() | inspect.FloatType() | inspect.BoolType() | inspect.LiteralType():
            return lambda value: value  # Decoding has checked these.
    raise TypeError(f"A page's field cannot be of type {info}. Text needs a max_length.")


def _clean_list(clean: Cleaner, items: list[Any]) -> list[Any]:
    return [item for item in map(clean, items) if item is not None]


def _clean_dict(clean_key: Cleaner, clean_value: Cleaner, items: dict[Any, Any]) -> dict[Any, Any]:
    pairs = ((clean_key(key), clean_value(value)) for key, value in items.items())
    return {key: value for key, value in pairs if key is not None and value is not None}


def _struct_cleaner(info: inspect.StructType) -> Cleaner:
    """A struct is dropped whole when a field that cannot be null is unusable."""
    fields = [
        (each.name, each.default, _cleaner_for(each.type), _is_nullable(each.type))
        for each in info.fields
    ]

    def clean_struct(struct: Any) -> Any:
        values = {}
        for name, default, clean, is_nullable in fields:
            value = getattr(struct, name)
            if value == default:  # msgspec omits only the default itself, not a copy of it.
                continue
            values[name] = None if value is None else clean(value)
            if values[name] is None and not is_nullable:
                return None
        return info.cls(**values)

    return clean_struct


def _is_nullable(info: inspect.Type) -> bool:
    if isinstance(info, inspect.Metadata):
        return _is_nullable(info.type)
    return isinstance(info, inspect.UnionType) and info.includes_none


_clean_page = _cleaner_for(inspect.type_info(Page))
