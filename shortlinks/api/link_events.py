"""The events of short links: queued when a link changes, and presented as the API shows it."""

from collections.abc import Collection
from typing import Any

from events import decisions
from events.models import EventType
from fetcher import urls
from moderation import targets
from shortlinks.api.serializers import LinkSerializer
from shortlinks.models import ShortLink


def note_change(kind: str, links: list[ShortLink], **kwargs: Any) -> None:
    """Receives `links.changed`. Messages that hold an edited link hear of its card too."""
    event_type = EventType(f"link.{kind}")
    owned = [(link.account_id, link.pk) for link in links if link.account_id]
    decisions.note_short_links(event_type, owned)
    if event_type != EventType.LINK_CREATED:
        decisions.recheck(targets.of_link(urls.parse(link.short_url).href) for link in links)


def present(ids: Collection[int]) -> dict[int, dict[str, Any]]:
    """Of a link that has been deleted, only its name is left."""
    serializer = LinkSerializer()
    return {
        link.pk: (
            {"code": link.code, "domain": link.domain or None, "short_url": link.short_url}
            if link.deleted_at
            else serializer.to_representation(link)
        )
        for link in ShortLink.objects.filter(pk__in=ids).with_clicks()
    }
