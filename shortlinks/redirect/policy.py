"""The settings by which a link decides, as the cache holds them. Nothing here has side effects."""

from datetime import datetime
from typing import Any, Self

import msgspec

from fetcher.links import digest
from shortlinks import destinations
from shortlinks.clicks import devices
from shortlinks.models import MAX_VARIANT


class Visitor(msgspec.Struct, frozen=True, gc=False):
    """What rules and splits go by. What is not known is empty, and meets no condition."""

    country: str = ""
    device: str = ""
    language: str = ""  # The most preferred one, in lower case.
    draw: float = 0  # A random number from 0 up to 1.


NOBODY = Visitor()


class Destination(msgspec.Struct, array_like=True, frozen=True, gc=False):
    url: str
    spot: str
    variant: str = ""  # What its clicks are counted under, if it is part of a split.

    @classmethod
    def of(cls, url: str, variant: str = "") -> Self:
        return cls(url, destinations.spot(url), variant)


class Rule(msgspec.Struct, array_like=True, gc=False):
    destination: Destination
    countries: list[str]
    devices: list[str]
    languages: list[str]  # Each ends in "-", so that "de-" is a prefix of "de-at-" but not "den-".
    after: float | None
    before: float | None

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        conditions = stored["if"]
        named = conditions.get("device", [])
        after, before = (conditions.get(name) for name in ("after", "before"))
        return cls(
            Destination.of(stored["url"]),
            countries=conditions.get("country", []),
            devices=[*named, *(devices.MOBILE if "mobile" in named else ())],
            languages=[f"{tag.lower()}-" for tag in conditions.get("language", [])],
            after=after and datetime.fromisoformat(after).timestamp(),
            before=before and datetime.fromisoformat(before).timestamp(),
        )

    def takes(self, visitor: Visitor, now: float) -> bool:
        return (
            (not self.countries or visitor.country in self.countries)
            and (not self.devices or visitor.device in self.devices)
            and (not self.languages or f"{visitor.language}-".startswith(tuple(self.languages)))
            and (self.after is None or now >= self.after)
            and (self.before is None or now < self.before)
        )


class Variant(msgspec.Struct, array_like=True, gc=False):
    destination: Destination
    weight: float

    @classmethod
    def of(cls, stored: dict[str, Any]) -> Self:
        """A variant is counted under its URL. A long one is cut, and ends in a hash instead."""
        url = stored["url"]
        name = url if len(url) <= MAX_VARIANT else f"{url[: MAX_VARIANT - 9]}…{digest(url)[:8]}"
        return cls(Destination.of(url, name), stored["weight"])


class Policy(msgspec.Struct, array_like=True, gc=False):
    is_enabled: bool = True
    starts_at: float | None = None
    is_limited: bool = False
    is_used_up: bool = False
    has_password: bool = False  # Its hash stays in the database.
    fallback: Destination | None = None
    merges_query: bool = False
    rules: list[Rule] = []
    variants: list[Variant] = []

    def destinations(self) -> list[Destination]:
        chosen: list[Rule | Variant] = [*self.rules, *self.variants]
        return [*(each.destination for each in chosen), *filter(None, [self.fallback])]

    def choose(self, visitor: Visitor, now: float, *, at_random: bool) -> Destination | None:
        """The first matching rule's destination, else a variant's. None means the link's target."""
        for rule in self.rules:
            if rule.takes(visitor, now):
                return rule.destination
        remaining = visitor.draw * sum(each.weight for each in self.variants) if at_random else 0
        chosen = None
        for variant in self.variants:
            if variant.weight and remaining >= 0:
                chosen, remaining = variant.destination, remaining - variant.weight
        return chosen
