"""Tells a text that was published one day from a standing page, such as "Services" or "Shop".

Publishing systems tag both as articles, and give both a date.
"""

import re

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.json_ld import type_of

_STANDING_TYPES = frozenset("webpage collectionpage aboutpage contactpage faqpage question".split())
_STANDING_CLASSES = frozenset("page-template page-template-default archive blog".split())
_TEXT_TYPE = re.compile("article|blogposting|recipe")


def is_standing(page: Evidence) -> bool:
    """Whether the page's JSON-LD, or else WordPress's classes, say that it is no post."""
    kinds = set(map(type_of, page.graph.subjects))
    if not kinds <= _STANDING_TYPES or "single" in page.body_names:
        return False
    if "article:published_time" in page.meta:
        return "collectionpage" in kinds
    return bool(kinds) or not page.body_names.isdisjoint(_STANDING_CLASSES)


def is_text(page: Evidence) -> bool:
    """Whether the page is an article or a recipe, whose <h1> is a headline and not a slogan."""
    if page.shows_others_work or "single-product" in page.body_names:
        return False
    if any(_TEXT_TYPE.search(type_of(work)) for work in page.graph.works):
        return True
    return "article" in page.metas("og:type") and not is_standing(page)
