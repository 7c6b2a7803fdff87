"""A card's details in words, for everything that draws a card."""

import mimetypes
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.template.defaultfilters import filesizeformat

from fetcher.extraction.page import File, Price, Rating
from previews.card_data import CardData

_SIGNS = {"EUR": "€", "GBP": "£", "USD": "$", "JPY": "¥", "INR": "₹", "ILS": "₪", "KRW": "₩"}
_STOCK = {"in_stock": "In stock", "out_of_stock": "Out of stock", "preorder": "Pre-order"}
_LONGEST_EXTENSION = 4


class Fact(NamedTuple):
    name: str  # Its key in the card's `sources`.
    label: str
    text: str


def of(card: CardData) -> list[Fact]:
    """The facts that the card has, the most telling first."""
    return [Fact(name, label, text) for name, label, text in _all(card) if text]


def _all(card: CardData) -> Iterator[tuple[str, str, str | None]]:
    details = card.details
    yield "starts_at", "When", _period(moment_of(details.starts_at), moment_of(details.ends_at))
    yield "place", "Where", details.place
    yield "price", "Price", _price(details.price) if details.price else None
    yield "rating", "Rating", _rating(details.rating) if details.rating else None
    yield "availability", "Stock", _STOCK.get(details.availability or "")
    if details.duration and card.type == "recipe":
        yield "duration", "Time", _hours_and_minutes(details.duration)
    elif details.duration:
        yield "duration", "Length", _clock(details.duration)
    if details.replies is not None:
        noun = "reply" if details.replies == 1 else "replies"
        yield "replies", "Thread", f"{details.replies:,} {noun}"
    if details.reading_minutes:
        yield "reading_minutes", "Length", f"{details.reading_minutes} min read"


def file_format(file: File) -> str:
    """Such as "PDF". The content type comes first, since a name can say anything."""
    content_type = file.content_type or ""
    known = content_type != "application/octet-stream" and mimetypes.guess_extension(content_type)
    _, dot, extension = (known or file.name or "").rpartition(".")
    is_usable = dot and extension.isalnum() and len(extension) <= _LONGEST_EXTENSION
    return extension.upper() if is_usable else "File"


def file_summary(file: File) -> str:
    return file_format(file) + (f" · {filesizeformat(file.size)}" if file.size else "")


class Moment(NamedTuple):
    at: datetime  # In the page's own time zone, which is what a ticket would say.
    has_time: bool


def moment_of(text: str | None) -> Moment | None:
    try:
        return Moment(datetime.fromisoformat(text), len(text) > 10) if text else None
    except ValueError:
        return None


def _period(start: Moment | None, end: Moment | None) -> str | None:
    if start is None:
        return end and f"Until {_day(end.at)}"
    if end and (end.at.date() - start.at.date()).days > (start.has_time and end.at.hour < 6):
        return f"{_day(start.at)} – {_day(end.at)}"  # A night that ends early is one evening.
    times = dict.fromkeys(f"{each.at:%H:%M}" for each in (start, end) if each and each.has_time)
    return f"{start.at:%a} {_day(start.at)}" + (f", {'–'.join(times)}" if start.has_time else "")


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def _price(price: Price) -> str:
    if not (amount := Decimal(price.amount)):
        return "Free"
    sign = _SIGNS.get(price.currency or "")
    return f"{sign}{amount:,f}" if sign else f"{amount:,f} {price.currency or ''}".strip()


def _rating(rating: Rating) -> str:
    scale = "" if rating.best == 5 else f"/{rating.best}"
    return f"{round(rating.value, 1):g}{scale}" + (f" ({rating.count:,})" if rating.count else "")


def _hours_and_minutes(seconds: int) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return " ".join(f"{count} {unit}" for count, unit in ((hours, "h"), (minutes, "min")) if count)


def _clock(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    minutes, seconds = divmod(rest, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
