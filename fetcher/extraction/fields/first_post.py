"""A thread's author and date, which are those of its first post and never of a reply."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fetcher.extraction.document import forums, json_ld
from fetcher.extraction.document.evidence import Evidence, value_of
from fetcher.extraction.document.regions import ancestors
from fetcher.extraction.fields.rules import Found
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.markup.selectors import selected, selected_values
from fetcher.extraction.text import repaired


class Layout(NamedTuple):
    """Where an engine shows a post. Each is a list of selectors, for its versions and themes."""

    post: str
    author: str  # Within the post or the header, like the date.
    date: str = "time@datetime"
    header: str = ""  # Names the thread's starter on each of its pages.


LAYOUTS = {
    "bbpress": Layout(
        ".bbp-lead-topic, .bbp-replies .bbp-body",
        ".bbp-author-name",
        ".bbp-topic-post-date, .bbp-reply-post-date",
    ),
    "discourse": Layout("#post_1", ".creator span, .creator a"),
    "discuz": Layout("#postlist .plhin", ".authi a", ".authi em span@title, .authi em"),
    "flarum": Layout("#flarum-content article", ".PostUser-name, h3"),
    "fluxbb": Layout(".firstpost", ".postleft dt, .post-byline strong", "h2 a, .post-link"),
    "gainsight": Layout(".qa-topic-first-post", ".qa-username"),
    "invision": Layout(
        ".cPost, .ipsEntry--post, .post_block",
        ".cAuthorPane_author, .ipsEntry__username, .author",
        "time@datetime, .published@title",
    ),
    "khoros": Layout(
        ".lia-thread-topic, .lia-message-view-wrapper",
        ".lia-user-name-link, .lia-user-name",
        ".local-friendly-date@title, .local-date, .lia-message-posted-on",
    ),
    "lemmy": Layout(".post-listing", ".person-listing", ".moment-time@data-tippy-content"),
    "mybb": Layout(
        "#posts .post",
        ".author_information .largetext, .author_information a",
        ".post_date span@title, .post_date",
    ),
    "nodebb": Layout(".posts li", "@data-username", "@data-timestamp, .timeago@title"),
    "phpbb": Layout(
        ".post, .tablebg .row1",
        ".author strong, .author .username, .author .username-coloured, .postauthor",
        ".author time@datetime, .author",
    ),
    "smf": Layout(
        "#forumposts", ".poster h4", ".keyinfo .postinfo .smalltext, .keyinfo .smalltext"
    ),
    "stackexchange": Layout("#question .owner", ".user-details a", ".relativetime@title"),
    "vanilla": Layout(".ItemDiscussion", ".Username"),
    "vbulletin": Layout(
        ".b-post, .postcontainer, #posts",
        ".author, .username, .bigusername",
        "time@datetime, .postdate, .thead",
    ),
    "wpforo": Layout(".wpfp-first", ".author-name", ".cbleft, .wpf-post-date"),
    "xenforo": Layout(
        ".message--post, #messageList .message",
        "@data-author, .username",
        "time@datetime, .DateTime@title, .DateTime",
        header=".p-description, #pageDescription",
    ),
}

_SOURCE = "html:forum"
_POSTINGS = ("discussionforumposting", "question", "socialmediaposting")
_NAME = Query(itemprop="name")
_LONGEST_NAME = 60
_ADDRESS = re.compile(r"https?://|/")


class FirstPost:
    """The candidates for a thread's author and date, most trusted first."""

    def __init__(self, page: Evidence) -> None:
        self._page = page
        self._layout = LAYOUTS.get(forums.engine_of(page) or "", Layout("", ""))
        self.is_on_page = not forums.is_later_page(page)

    def author(self) -> Found | None:
        """The starter's name as it is written: `admin` and `mill_42` are names here."""
        for text, source in self._authors():
            name = repaired(text.strip().removeprefix("@"), _LONGEST_NAME + 1)
            if name and len(name) <= _LONGEST_NAME and not _ADDRESS.match(name):
                return Found(name, source)
        return None

    def dates(self) -> Iterator[Found]:
        yield from self._shown(self._layout.date)
        yield from self._described("datePublished", "dateCreated")
        for element in self._marked("datepublished", "datecreated"):
            yield Found(value_of(element), "microdata")

    def _authors(self) -> Iterator[Found]:
        yield from self._described("author")
        for element in self._marked("author"):
            yield Found(value_of(next(iter(element.find(_NAME, 1)), element)), "microdata")
        yield from self._shown(self._layout.author)

    def _described(self, *keys: str) -> Iterator[Found]:
        graph = self._page.graph
        node = next((work for work in graph.works if json_ld.type_of(work) in _POSTINGS), {})
        return (Found(text, "json-ld") for key in keys for text in graph.texts(node, key)[:1])

    def _marked(self, *names: str) -> list[Element]:
        """A microdata property of the first posting. Some engines mark each reply as one, too."""
        elements = (each for name in names for each in self._page.microdata.get(name, ())[:10])
        own = [element for element in elements if _is_of_posting(element)]
        return own[:1] if self.is_on_page else []

    def _shown(self, selectors: str) -> Iterator[Found]:
        for place in self._places:
            for selector in selectors.split(", "):
                yield Found(next(selected_values(place, selector), ""), _SOURCE)

    @cached_property
    def _places(self) -> list[Element]:
        places = [self._layout.header, self._layout.post if self.is_on_page else ""]
        return [element for each in places if each and (element := _first(self._page.root, each))]


def _first(root: Element, selectors: str) -> Element | None:
    return next((each for steps in selectors.split(", ") for each in selected(root, steps)), None)


def _is_of_posting(element: Element) -> bool:
    kinds = (above.attributes.get("itemtype") for above in ancestors(element))
    return next(filter(None, kinds), "").lower().endswith(_POSTINGS)
