"""A card drawn as HTML. It has no script and no inline style, so it fits any content policy."""

from datetime import date
from typing import Literal
from urllib.parse import urlsplit

from django.conf import settings
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from previews.card_data import CardData, Status

Size = Literal["large", "compact"]
Theme = Literal["light", "dark", "auto"]

STYLESHEET = "previews/card.css"
NARROWEST_BANNER = 400  # Pixels. A smaller image would blur across a large card.


def render(
    card: CardData, *, size: Size = "large", theme: Theme = "light", href: str | None = None
) -> SafeString:
    """The card links to `href`, by default its own URL. With `href=""` it is not a link."""
    is_removed = card.status == Status.REMOVED
    href = card.url if href is None else href
    host = _host(card.final_url or card.url)
    context = {
        "card": card,
        "theme": theme,
        "size": size if fits_banner(card) else "compact",
        "href": href if href.lower().startswith(("http://", "https://")) and not is_removed else "",
        "host": host,
        "title": card.title if card.title not in (None, host) else card.url.partition("://")[2],
        "published": _day(card.published_at),
    }
    return SafeString(render_to_string("previews/card.html", context).strip())


def stylesheet_link() -> SafeString:
    """The stylesheet's tag, for other sites' pages. Browsers load it once for all cards."""
    address = settings.LINKCARD_PUBLIC_URL + static(STYLESHEET)
    return format_html('<link rel="stylesheet" href="{}">', address)


def fits_banner(card: CardData) -> bool:
    image = card.image
    return image is not None and image.width >= max(NARROWEST_BANNER, image.height)


def _host(url: str) -> str:
    """The host in ASCII. It is always shown, because a page can fake its site name."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _day(published_at: str | None) -> date | None:
    try:
        return date.fromisoformat((published_at or "")[:10])
    except ValueError:
        return None
