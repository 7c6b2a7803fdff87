"""A page's type by its Open Graph tags, the program that made it and the shape of its address."""

import re

from fetcher.extraction.document import forums
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.markup import Query
from fetcher.extraction.page import PageType

PRICE_TAGS = ("product:sale_price:amount", "product:price:amount", "og:price:amount")

# By `og:type`, or by its part before the dot.
_OPEN_GRAPH: dict[str, PageType | None] = {
    "article": "article",
    "product": "product",
    "product.group": None,  # A shop's category.
    "item": "product",
    "recipe": "recipe",
    "event": "event",
    "profile": "profile",
    "video": "video",
    "music": "audio",
}
_POST = re.compile(r"/(?:@[^/]+|[^/]+/status(?:es)?)/\d{6,}|/(?:profile/|@)[^/]+/post/\w+")
_MANUAL_MAKERS = re.compile(
    r"antora|bookdown|docusaurus|docutils|doxygen|gitbook|javadoc|mintlify|mkdocs|rustdoc|sphinx"
    r"|starlight|vitepress|vuepress",
    re.IGNORECASE,
)
_MANUAL_PATH = re.compile(r"/(?:docs?|documentation|handbook|manual|reference)/")
_CODE = Query("pre code")


def type_of(page: Evidence) -> tuple[PageType | None, str]:
    """The type and its source. Many programs call every page an article, so that comes last."""
    stated = "".join(page.metas("og:type")[:1])[:80].strip().lower().rpartition(":")[2]
    found = _OPEN_GRAPH.get(stated, _OPEN_GRAPH.get(stated.partition(".")[0]))
    if found and found != "article":
        return found, "og:type"
    if stated != "product.group" and (tag := next(filter(page.meta.get, PRICE_TAGS), None)):
        return "product", tag
    if "single-product" in page.body_names:  # WooCommerce
        return "product", "html:class"
    if _POST.match(page.address.path):
        return "post", "url"
    if forums.is_thread(page):
        return "discussion", "html:forum"
    if _is_manual(page):
        return "documentation", "html:manual"
    return None if page.address.is_home else found, "og:type"


def is_more_exact(hinted: PageType | None, described: PageType) -> bool:
    """Whether the hint names a kind of the text that structured data describes."""
    if described == "article":
        return hinted not in (None, "article", "documentation", "profile")
    return (described, hinted) == ("discussion", "post")


def _is_manual(page: Evidence) -> bool:
    host, path = page.address.host, page.address.path
    if "/blog/" in path:
        return False
    if "readthedocs-project-slug" in page.meta:
        return True
    if any(_MANUAL_MAKERS.search(name[:200]) for name in page.metas("generator")):
        return True
    is_named = host.startswith(("docs.", "doc.")) or _MANUAL_PATH.search(path)
    return bool(is_named and page.root.find(_CODE, 1))
