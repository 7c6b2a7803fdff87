"""How many replies a thread or a post has, as it says itself: a page shows only some of them."""

import re

from fetcher.extraction.document import forums
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.facts import labels
from fetcher.extraction.facts.subject import Subject
from fetcher.extraction.facts.things import Thing, read_count
from fetcher.extraction.markup import Query

_REPLYING = re.compile("(?:Comment|Reply)Action")
# Where an engine states a thread's number of posts, which includes the first.
_POST_COUNTS = {
    "phpbb": (Query(class_="pagination"), re.compile(r"(?:^|•)\s*(\d+) \w")),
    "bbpress": (Query(class_="bbp-pagination-count"), re.compile(r"(\d+) (?:total\)|posts?$)")),
}


def replies(subject: Subject) -> tuple[int, str] | None:
    if subject.type not in ("discussion", "post"):
        return None
    engine = forums.engine_of(subject.page)
    # Discourse counts only the answer that was accepted.
    for thing in subject.things if engine != "discourse" else ():
        if (count := _stated(thing)) is not None:
            return count, thing.source
    for label, value in labels.pairs_of(subject.page):
        if labels.REPLIES.fullmatch(label) and (count := read_count(value)) is not None:
            return count, labels.SOURCE
    posts = _posts_shown(subject.page, engine)
    return (posts - 1, "html:forum") if posts else None


def _stated(thing: Thing) -> int | None:
    for counter in thing.parts("interactionStatistic"):
        actions = (action.text("@type") for action in counter.parts("interactionType"))
        if any(map(_REPLYING.search, (*counter.texts("interactionType"), *actions))):
            return counter.number("userInteractionCount")
    return thing.number("answerCount", "commentCount")


def _posts_shown(page: Evidence, engine: str | None) -> int | None:
    if not (known := _POST_COUNTS.get(engine or "")):
        return None
    query, pattern = known
    texts = (" ".join(element.text(" ")[:2000].split()) for element in page.root.find(query, 1))
    match = pattern.search(next(texts, ""))
    return read_count(match[1]) if match else None
