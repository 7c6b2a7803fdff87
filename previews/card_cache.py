"""The card cache. An entry holds all that is needed to present a card without the database."""

import time
from collections.abc import Iterable
from datetime import datetime

import msgspec
from django.utils import timezone
from msgspec.structs import replace

from backends import current
from backends.cache import ABOVE_ALL_VERSIONS, Put
from fetcher import extraction
from fetcher.extraction.page import CardFields, Page
from fetcher.failures import may_pass
from fetcher.match_keys import match_keys_of
from imaging import images
from imaging.models import path_of
from previews import lifetimes
from previews.card_data import CardData, CardIcon, Picture, Status
from previews.models import Card

TOPIC = "cards"  # Announcing a card's key on the change feed invalidates it everywhere.

PENDING, READY = Status.PENDING.value, Status.READY.value
LONGEST_SECONDS = lifetimes.LONGEST.total_seconds()
STALE_SECONDS = 3600  # An expired entry still serves while the database is down.
BUSY_SECONDS = 5  # Short, in case the result of the fetch never reaches the cache.
RENEWAL_SHARE = 0.2  # Hits in this last part of a card's life count towards an early refresh.


class CachedCard(msgspec.Struct, array_like=True):
    card: CardData  # Without its image, and with a path for its icon.
    picture: Picture | None
    spots: list[str]
    icon_spots: list[str]
    version: int
    is_busy: bool  # A fetch is under way.
    fetched_at: float
    checked_at: float
    fresh_until: float
    is_not_listening: bool = False  # The link's own host accepted no connection.
    lacks_sections: bool = True  # A fetch could give them, or is about to.

    def is_fresh(self, now: float, max_age: float | None = None) -> bool:
        return (
            self.card.status != PENDING and now < self.fresh_until and self.is_young(now, max_age)
        )

    def is_young(self, now: float, max_age: float | None) -> bool:
        return max_age is None or now - self.checked_at <= max_age

    def can_stand_in(self, now: float) -> bool:
        """Whether it may be served, though expired, while a newer card is fetched."""
        return self.card.status == READY and now - self.fetched_at < LONGEST_SECONDS

    def suffices(self, now: float, max_age: float | None = None) -> bool:
        """Whether a request can be answered with it, and needs to start nothing."""
        if self.is_fresh(now, max_age):
            return True
        return self.is_busy and self.can_stand_in(now) and self.is_young(now, max_age)

    def nears_expiry(self, now: float) -> bool:
        window = (self.fresh_until - self.checked_at) * RENEWAL_SHARE
        return now > self.fresh_until - window and self.card.status == READY and not self.is_busy


_decoder = msgspec.msgpack.Decoder(CachedCard)


def entry_of(card: Card) -> CachedCard:
    page = card.page
    return CachedCard(
        card=_data_of(card, page),
        picture=card.chosen_picture,
        spots=card.spots,
        icon_spots=match_keys_of(page.icon) if page.icon else [],
        version=card.version,
        is_busy=bool(card.lease),
        fetched_at=card.fetched_at.timestamp() if card.fetched_at else 0,
        checked_at=card.checked_at.timestamp(),
        fresh_until=card.fresh_until.timestamp() if card.fresh_until else 0,
        is_not_listening=card.is_not_listening,
        lacks_sections=_lacks_sections(card, page),
    )


def stored(key: str) -> CachedCard | None:
    card = Card.find(key)
    return entry_of(card) if card else None


def cached(key: str) -> CachedCard | None:
    return decode(current.cache().get(cache_key(key)))


def encode(entry: CachedCard) -> bytes:
    return msgspec.msgpack.encode(entry)


def decode(value: bytes | None) -> CachedCard | None:
    try:
        return _decoder.decode(value) if value else None
    except msgspec.DecodeError:  # Written by another release.
        return None


def remember(key: str, entry: CachedCard) -> None:
    remember_all([(key, entry)])


def remember_all(entries: Iterable[tuple[str, CachedCard]]) -> None:
    if puts := [_put_of(key, entry) for key, entry in entries if entry.card.status != PENDING]:
        current.cache().put_many(puts)


def forget(keys: Iterable[str]) -> None:
    current.cache().forget(map(cache_key, keys), below=ABOVE_ALL_VERSIONS)


def cache_key(key: str) -> str:
    return f"card:{key}"


def data_of_page(url: str, page: Page, status: str) -> CardData:
    """The card of a page, less its image and icon. A page without a title is named by its URL."""
    sources = {field: rule for field, rule in page.sources.items() if field != "image"}
    fields = {name: getattr(page, name) for name in CardFields.__struct_fields__}
    card = CardData(url=url, status=str(status), sources=sources, **fields)
    if not page.title:
        card.title, sources["title"] = extraction.title_from_url(url), "url"
    return card


def _put_of(key: str, entry: CachedCard) -> Put:
    seconds = BUSY_SECONDS if entry.is_busy else entry.fresh_until - time.time() + STALE_SECONDS
    return Put(cache_key(key), encode(entry), entry.version, seconds)


def _data_of(card: Card, page: Page) -> CardData:
    data = data_of_page(card.url, page, card.status)
    data.final_url = card.visited[-1] if card.visited else None
    data.fetched_at = _to_the_second(card.fetched_at)
    data.fresh_until = _to_the_second(card.fresh_until)
    if page.icon:
        data.icon = CardIcon(path_of(images.icon_key(page.icon, page.icon_candidates)))
    if _offer_is_outdated(card, page):  # The row keeps them, for a 304 to confirm.
        data.details = replace(data.details, price=None, availability=None)
        data.sources.pop("price", None)
        data.sources.pop("availability", None)
    if card.status == Status.PLAIN:
        data.reason = str(card.failure)
        data.retryable = may_pass(card.failure, card.http_status)
    else:
        data.retryable = card.status == Status.PENDING or card.image_may_come
    if card.failure and card.status != Status.PENDING:
        data.refresh_failure = str(card.failure) if card.status == Status.READY else None
        data.http_status = card.http_status if card.http_status >= 400 else None
    return data


def _lacks_sections(card: Card, page: Page) -> bool:
    if page.sections is not None or page.file or card.status == Status.PLAIN:
        return False
    # If the fetch for them failed, they come with the next refresh.
    return bool(card.lease) or not card.wants_sections


def _offer_is_outdated(card: Card, page: Page) -> bool:
    """Whether failed refreshes have kept a price or stock past the card's usual lifetime."""
    if not (card.failure and card.fetched_at and (page.details.price or page.details.availability)):
        return False
    lifetime = lifetimes.of_page(card.visited[-1], page.published_at, card.fetched_at)
    return timezone.now() > card.fetched_at + lifetime


def _to_the_second(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(microsecond=0)
