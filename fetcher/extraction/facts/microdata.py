"""Reads a microdata item into the shape of a JSON-LD node."""

from collections.abc import Mapping

from fetcher.extraction.document.json_ld import Node
from fetcher.extraction.document.regions import ancestors
from fetcher.extraction.facts.things import term
from fetcher.extraction.markup import Element, Query

_READ = (
    "name headline url offers price lowPrice priceCurrency priceSpecification priceType "
    "availability aggregateRating ratingValue bestRating ratingCount reviewCount totalTime "
    "prepTime cookTime duration timeRequired startDate endDate location jobLocation address "
    "addressLocality answerCount commentCount interactionStatistic interactionType "
    "userInteractionCount contentUrl encodingFormat width height isFamilyFriendly"
)
_NAMES = {name.lower(): name for name in _READ.split()}
# Many pages open these items without saying which property they are.
_IMPLIED = {"offer": "offers", "aggregateoffer": "offers", "aggregaterating": "aggregateRating"}
_PROPERTIES = Query(itemprop="", itemtype="")
_MAX_PROPERTIES = 300


def node_of(item: Element) -> Node:
    """The properties that facts are read from. Those of reviews and related items are left out."""
    root: Node = {"@type": (item.attributes.get("itemtype") or "").split()}
    nodes = {item.identity: root}
    for element in item.find(_PROPERTIES, _MAX_PROPERTIES):
        attributes = element.attributes
        kind = attributes.get("itemtype") or ""
        stated = (attributes.get("itemprop") or "").lower().split()[:4]
        names = [_NAMES[name] for name in stated if name in _NAMES]
        if not stated and (implied := _IMPLIED.get(term(kind[-80:]))):
            names = [implied]
        if not names or (owner := nodes.get(_owner_of(element))) is None:
            continue
        value: Node | str
        if _is_item(attributes):
            value = nodes[element.identity] = {"@type": kind}
        else:
            value = _value_of(element, attributes)
        for name in names:
            owner.setdefault(name, []).append(value)
    return root


def _is_item(attributes: Mapping[str, str | None]) -> bool:
    return "itemscope" in attributes or "itemtype" in attributes


def _owner_of(element: Element) -> int:
    return next((above.identity for above in ancestors(element) if _is_item(above.attributes)), 0)


def _value_of(element: Element, attributes: Mapping[str, str | None]) -> str:
    stated = attributes.get("content") or attributes.get("datetime") or attributes.get("value")
    if element.tag == "link" or attributes.get("itemprop") in ("url", "contentUrl"):
        stated = stated or attributes.get("href") or attributes.get("src")
    # Cents are often in an element of their own, which the space keeps apart.
    return stated or " ".join(element.text(" ")[:2000].split())
