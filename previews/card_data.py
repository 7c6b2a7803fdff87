"""The card as clients get it. Its fields are public: add, never rename."""

from datetime import datetime
from typing import Annotated, Any, TypeVar, cast

from django.db import models
from msgspec import Meta, Struct, defstruct, field, structs

from fetcher.extraction.page import CardFields
from fetcher.failures import Failure

S = TypeVar("S", bound=Struct)

# A new field needs no entry here: it follows these.
_RELEASED_ORDER = (
    "url final_url canonical_url status reason retryable kind title description site_name author "
    "published_at language image icon embed file feeds sources fetched_at fresh_until"
).split()
_REASONS = f"A takedown's category, or why a card is plain: {', '.join(Failure)}."


class Status(models.TextChoices):
    READY = "ready", "Ready"
    PLAIN = "plain", "Nothing could be read"
    PENDING = "pending", "Being fetched"
    REMOVED = "removed", "Taken down"


class CardImage(Struct, frozen=True):
    url: Annotated[str, Meta(description="Our copy, which keeps working when it is stored.")]
    width: int
    height: int
    alt: str | None
    blurhash: Annotated[str, Meta(description="A placeholder to draw while the image loads.")]
    color: Annotated[str, Meta(description="The image's main colour, as #rrggbb.")]


class CardIcon(Struct, frozen=True):
    url: str


def _in_released_order(struct: type[S]) -> type[S]:
    """The same struct with its fields in the JSON's order, rather than inherited ones first."""
    declared = {each.name: each for each in structs.fields(struct)}
    fields = [declared.pop(name) for name in _RELEASED_ORDER] + list(declared.values())
    specs = [
        (each.name, each.type, field(default=each.default, default_factory=each.default_factory))  # type: ignore[call-overload]
        for each in fields
    ]
    return cast(type[S], defstruct(struct.__name__, specs, module=__name__, kw_only=True))


@_in_released_order
class CardData(CardFields, kw_only=True):
    """The page's own `CardFields`, with what the service adds to them."""

    url: Annotated[str, Meta(description="The link in its standard form.")]
    final_url: Annotated[str | None, Meta(description="Where its redirects end.")] = None
    status: Annotated[str, Meta(extra={"choices": Status.choices})]
    reason: Annotated[str | None, Meta(description=_REASONS)] = None
    retryable: Annotated[bool, Meta(description="Whether asking later may give more.")] = False
    image: CardImage | None = None
    icon: CardIcon | None = None
    sources: Annotated[
        dict[str, str], Meta(description="For each field, the rule that found it.")
    ] = {}
    fetched_at: datetime | None = None
    fresh_until: datetime | None = None
    refresh_failure: Annotated[
        str | None, Meta(description="Why the latest refresh failed, if the card is older.")
    ] = None
    http_status: Annotated[
        int | None, Meta(description="The error status behind `reason` or `refresh_failure`.")
    ] = None


class Picture(Struct, frozen=True):
    """The image chosen for a card. `image.url` is a path until the card is presented."""

    image: CardImage
    key: str
    source: str
    rule: str
    spots: list[str]  # The match keys of its source and redirects.
    size: int


Raw = dict[str, Any]
