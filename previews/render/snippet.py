"""A card drawn as HTML. It has no script and no inline style, so it fits any content policy."""

from datetime import date
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from fetcher.extraction.page import Section
from previews.card_data import CardData, CardImage, Status
from previews.render import direction, facts

Size = Literal["large", "compact"]
Theme = Literal["light", "dark", "auto"]

STYLESHEET = "previews/card.css"
NARROWEST_BANNER = 400  # Pixels. A smaller image would blur across a large card.
PALE = 200  # Of 255, in each of red, green and blue.
BADGES = {  # Articles and posts are what a reader expects, so they have none.
    "product": "Product",
    "recipe": "Recipe",
    "event": "Event",
    "job": "Job",
    "discussion": "Discussion",
    "profile": "Profile",
    "video": "Video",
    "audio": "Audio",
    "documentation": "Docs",
}


class Player(NamedTuple):
    url: str
    file: bool  # For the browser's own player, and not a page for a frame.
    is_video: bool
    poster: str | None


def render(
    card: CardData,
    *,
    size: Size = "large",
    theme: Theme = "light",
    href: str | None = None,
    section: Section | None = None,
    player: bool = False,
) -> SafeString:
    """The card links to `href`, by default its own URL. With `href=""` it is not a link.

    With `player`, a card that has one gets it. It loads nothing until it is pressed.
    """
    is_removed = card.status == Status.REMOVED
    href = card.url if href is None else href
    playing = _player(card) if player else None
    image = None if playing and playing.is_video else card.image
    size = size if image and fits_banner(card) and not playing else "compact"
    context = {
        "card": card,
        "theme": theme,
        "size": size,
        "href": href if href.lower().startswith(("http://", "https://")) and not is_removed else "",
        "image": image,
        "picture_styles": image and _picture_styles(card, image, has_player=bool(playing)),
        "is_veiled": card.sensitive and image is not None,
        "player": playing,
        "stylesheet": playing and stylesheet_link(),
    }
    context |= _texts(card, section) | _facts(card, has_picture=image is not None)
    return SafeString(render_to_string("previews/card.html", context).strip())


def stylesheet_link() -> SafeString:
    """The stylesheet's tag, for other sites' pages. Browsers load it once for all cards."""
    address = settings.LINKCARD_PUBLIC_URL + static(STYLESHEET)
    return format_html('<link rel="stylesheet" href="{}">', address)


def fits_banner(card: CardData) -> bool:
    """A document's page may be upright, because only its head is shown."""
    if not (image := card.image):
        return False
    is_wide = image.width >= image.height or card.kind == "document"
    return is_wide and image.width >= NARROWEST_BANNER


def _texts(card: CardData, section: Section | None) -> dict[str, Any]:
    host = host_of(card.final_url or card.url)
    title = card.title if card.title not in (None, host) else card.url.partition("://")[2]
    description = (section and section.text) or card.description
    runs = direction.of_card(card)
    return {
        "host": host,
        "title": title,
        "section": section,
        "description": description,
        "published": _day(card.published_at),
        "direction": runs,
        "title_direction": direction.of_text(title, runs),
        "description_direction": direction.of_text(description, runs),
    }


def _facts(card: CardData, *, has_picture: bool) -> dict[str, Any]:
    listed = {fact.name: fact for fact in facts.of(card)}
    length = listed.pop("duration", None) if has_picture and card.type == "video" else None
    start = facts.moment_of(card.details.starts_at)
    return {
        "badge": BADGES.get(card.type or ""),
        "facts": listed.values(),
        "length": length and length.text,
        "event_day": start and start.at.date(),
        "file_format": card.file and facts.file_format(card.file),
        "file_summary": card.file and facts.file_summary(card.file),
    }


def _picture_styles(card: CardData, image: CardImage, *, has_player: bool) -> list[str]:
    is_recording = card.type in ("video", "audio") and card.media
    styles = {
        "playable": (card.embed or is_recording) and not has_player,
        "sheet": card.kind == "document",
        "whole": card.type == "product" and image.width < image.height * 1.5,
        "pale": _is_pale(image.color) and card.type != "product" and card.kind != "document",
    }
    return [style for style, applies in styles.items() if applies]


def _is_pale(color: str) -> bool:
    """Whether a transparent picture of this main colour needs a dark ground."""
    return min(bytes.fromhex(color.removeprefix("#")), default=0) > PALE


def _player(card: CardData) -> Player | None:
    """A file is preferred to a site's player, which brings that site's scripts."""
    poster = card.image.url if card.image and not card.sensitive else None
    if media := card.media:
        return Player(media.url, True, not (media.content_type or "").startswith("audio/"), poster)
    if embed := card.embed:
        is_video = "audio" not in (card.kind, card.type)
        return Player(embed.url, False, is_video, poster if is_video else None)
    return None


def host_of(url: str) -> str:
    """The host in ASCII. It is always shown, because a page can fake its site name."""
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _day(published_at: str | None) -> date | None:
    try:
        return date.fromisoformat((published_at or "")[:10])
    except ValueError:
        return None
