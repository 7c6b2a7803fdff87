"""Whether a page rates itself as for adults. Nothing is guessed from its words or pictures."""

import re

from fetcher.extraction.facts.subject import Subject

_TAGS = (
    ("rating", "meta:rating", re.compile(r"adult|mature|restricted|rta-5042-|18\+")),
    ("mixi:content-rating", "meta:mixi:content-rating", re.compile("1$")),
)
_AGE_TAG = "og:restrictions:age"
_ADULT_AGE = re.compile(r"\s*(?:18|19|2\d)\+")


def sensitive(subject: Subject) -> str | None:
    """The source that says so, if one does."""
    page = subject.page
    for tag, source, pattern in _TAGS:
        if any(pattern.match(value.strip().lower()) for value in page.meta.get(tag, ())):
            return source
    # A brewery's age limit says nothing about its pictures.
    is_limited = any(_ADULT_AGE.match(age) for age in page.meta.get(_AGE_TAG, ()))
    if is_limited and "alcohol" not in page.metas("og:restrictions:content"):
        return _AGE_TAG
    for thing in subject.things:
        stated = (str(value).lower() for value in thing.values("isFamilyFriendly"))
        if any(value.endswith("false") for value in stated):
            return thing.source
        if any("SexualContent" in text for text in thing.texts("hasAdultConsideration")):
            return thing.source
    return None
