"""The price and the stock of a product, or of an event's tickets."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.facts.hints import PRICE_TAGS
from fetcher.extraction.facts.prices import read_price
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.facts.things import Thing, term
from fetcher.extraction.markup import Query
from fetcher.extraction.page import Availability, Price
from fetcher.extraction.text import letters

_SOLD = ("product", "event")
_STOCK_TAGS = ("product:availability", "og:availability")
_STATES: dict[Availability, str] = {  # Of several offers, the first of these counts.
    "in_stock": "instock instoreonly onlineonly limitedavailability available availablefororder",
    "preorder": "preorder presale backorder",
    "out_of_stock": "outofstock oos soldout discontinued",
}
_STATE_OF = {name: state for state, names in _STATES.items() for name in names.split()}
_FORMER_PRICES = ("listprice", "strikethroughprice", "msrp", "srp")
_CURRENCY_TAGS = ("product:price:currency", "og:price:currency")
_MAGENTO_PRICES = Query(**{"data-price-type": "finalPrice"})
_MOST_TAXED = 1.3
_MAX_OFFERS = 60
_MAX_SEARCHED = 100_000


def price(subject: Subject) -> tuple[Price, str] | None:
    if subject.type not in _SOLD:
        return None
    offered, tagged = _offered(subject), _tagged(subject)
    if not tagged:
        return offered
    if not offered:
        return _magento_price(subject.page, tagged[0]) or tagged
    if Decimal(offered[0].amount) == Decimal(tagged[0].amount):
        return offered if offered[0].currency else tagged
    # One is without tax, of another variant or out of date. Believe what the reader sees first.
    return min(offered, tagged, key=lambda found: _where_shown(subject.page, found[0]))


def availability(subject: Subject) -> tuple[Availability, str] | None:
    if subject.type not in _SOLD:
        return None
    for thing in subject.things:
        stated = set(map(_stock_of, _offers_of(subject, thing)))
        if best := next((state for state in _STATES if state in stated), None):
            return best, thing.source
    for tag in _STOCK_TAGS:
        if state := read_stock("".join(subject.page.metas(tag)[:1])):
            return state, tag
    return None


def read_stock(text: str) -> Availability | None:
    return _STATE_OF.get(letters(term(text[-80:])))


def _offered(subject: Subject) -> tuple[Price, str] | None:
    """The lowest price of the offers that are not sold out, or else of all."""
    for thing in subject.things:
        offers = _offers_of(subject, thing)
        on_sale = [offer for offer in offers if _stock_of(offer) != "out_of_stock"]
        for group in (on_sale, offers):
            if lowest := _lowest(subject, list(filter(None, map(_price_of, group)))):
                return lowest, thing.source
    return None


def _tagged(subject: Subject) -> tuple[Price, str] | None:
    for tag in PRICE_TAGS:
        currency = subject.page.metas(tag.replace(":amount", ":currency"), *_CURRENCY_TAGS)
        for amount in subject.page.metas(tag)[:1]:
            found = read_price(amount, "".join(currency[:1]))
            if found and _lowest(subject, [found]):
                return found, tag
    return None


def _magento_price(page: Evidence, tagged: Price) -> tuple[Price, str] | None:
    """The price that a Magento shop shows, if it is the tag's with tax added."""
    bare = float(tagged.amount)
    for element in page.root.find(_MAGENTO_PRICES, 1):
        shown = read_price(element.text(), tagged.currency or "")
        if shown and bare < float(shown.amount) < bare * _MOST_TAXED:
            return shown, "html:price"
    return None


def _offers_of(subject: Subject, thing: Thing) -> list[Thing]:
    """The thing's offers or, if the link names one variant, only that one's."""
    offers = list(islice(_all_offers(thing), _MAX_OFFERS))
    if query := subject.page.address.query:
        return [offer for offer in offers if offer.text("url").endswith(query)] or offers
    return offers


def _all_offers(thing: Thing) -> Iterator[Thing]:
    yield thing  # Many pages put the price on the product itself.
    for product in (thing, *thing.parts("hasVariant")):
        for offer in product.parts("offers", "Offers"):
            yield offer
            yield from offer.parts("offers")


def _stock_of(offer: Thing) -> Availability | None:
    return read_stock(offer.text("availability"))


def _price_of(offer: Thing) -> Price | None:
    """The offer's own price, or else the first that it specifies for everyone and for today."""
    currency = offer.text("priceCurrency")
    specified = (
        _stated(part, part.text("priceCurrency") or currency)
        for part in offer.parts("priceSpecification")
        if term(part.text("priceType")[-80:]) not in _FORMER_PRICES
        and "validForMemberTier" not in part.node
    )
    return _stated(offer, currency) or next(filter(None, specified), None)


def _stated(offer: Thing, currency: str) -> Price | None:
    for key in ("price", "lowPrice", "minPrice"):
        if text := offer.text(key):
            return read_price(text, currency, is_number=isinstance(offer.node[key], float))
    return None


def _lowest(subject: Subject, prices: list[Price]) -> Price | None:
    """The lowest in the first currency. An event may be free, but a shop's zero is a blank."""
    prices = [each for each in prices if subject.type == "event" or Decimal(each.amount)]
    comparable = (each for each in prices if each.currency == prices[0].currency)
    return min(comparable, key=lambda each: Decimal(each.amount), default=None)


def _where_shown(page: Evidence, found: Price) -> float:
    whole, _, cents = found.amount.partition(".")
    ending = rf"\D{{1,3}}{cents}" if cents.strip("0") else r"(?![.,]?0*[1-9])"
    digits = "[.,'\\s]?".join(whole)
    match = re.search(rf"(?<![\d.,]){digits}{ending}(?!\d)", page.outline.pieces[:_MAX_SEARCHED])
    return match.start() if match else math.inf
