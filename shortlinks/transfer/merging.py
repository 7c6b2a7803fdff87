"""Merges a batch of imported links into the table."""

from backends.db import bulk_insert
from moderation.models import Change
from shortlinks import validation
from shortlinks.cards import owner_image
from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLink
from shortlinks.redirect import cached_link
from shortlinks.transfer.row_parser import ImportRow, Layout

SEEN_BY_VISITORS = (
    "url expires_at forward_query card_title card_description card_image_url card_picture"
).split()
UPDATED = [
    *SEEN_BY_VISITORS,
    *"title tag_text pinned idle_since created_at revision".split(),
    *"imported_clicks imported_bot_clicks card_image_failure awaited_image".split(),
]


class Merge:
    """Works out the changes, which `write` saves. Each row comes with its account's id."""

    def __init__(
        self, layout: Layout, entries: list[tuple[ImportRow, int | None]], *, lock: bool = False
    ) -> None:
        self._layout = layout
        self.refusals: list[tuple[int, str]] = []
        self._new: list[ShortLink] = []
        self._changed: list[ShortLink] = []
        self._redirected: list[ShortLink] = []
        self._with_other_image: list[int] = []
        self._unchanged = 0
        found = ShortLink.objects.named(entry.name for entry, _ in entries).with_clicks()
        found = found.select_for_update(of=["self"]).order_by("pk") if lock else found
        existing = {link.name: link for link in found}
        for entry, account_id in entries:
            try:
                if entry.name in existing:
                    self._update(existing[entry.name], entry, account_id)
                else:
                    self._create(entry, account_id)
            except InvalidLink as refusal:
                self.refusals.append((entry.line, refusal.detail))

    def outcomes(self) -> dict[str, int]:
        created, updated = len(self._new), len(self._changed)
        return {"created": created, "updated": updated, "unchanged": self._unchanged}

    def write(self) -> None:
        bulk_insert.insert(self._new)
        bulk_insert.insert(self._changed, or_update=UPDATED)
        if self._new:
            Change.announce(cached_link.ADDED_TOPIC)
        cached_link.announce(self._redirected)
        owner_image.release_images(self._with_other_image)

    def _create(self, entry: ImportRow, account_id: int | None) -> None:
        link = ShortLink(
            account_id=account_id,
            domain=entry.name[0],
            code=entry.name[1],
            pinned=True,
            forward_query=self._layout.is_shlinks,
            imported_from=entry.former_host,
        )
        self._fill(link, entry)
        self._new.append(link)

    def _update(self, link: ShortLink, entry: ImportRow, account_id: int | None) -> None:
        if link.deleted_at:
            raise InvalidLink("code", f"The code {link.code} belongs to a link that was deleted.")
        if link.account_id != account_id:
            raise InvalidLink("code", f"The code {link.code} is taken by another account.")
        before = vars(link).copy()
        self._fill(link, entry)
        changed = {name for name in UPDATED if getattr(link, name) != before[name]}
        is_same_link = self._layout.is_ours or link.imported_from == entry.former_host
        if "url" in changed and not is_same_link:
            raise InvalidLink("code", f"The code {link.code} is taken by a link from elsewhere.")
        if not changed:
            self._unchanged += 1
            return
        self._changed.append(link)
        if "card_image_url" in changed:
            self._with_other_image.append(link.pk)
        if changed.intersection(SEEN_BY_VISITORS):
            link.revision += 1
            self._redirected.append(link)

    def _fill(self, link: ShortLink, entry: ImportRow) -> None:
        validation.amend(link, entry.wishes)
        link.created_at = entry.history.get("created_at", link.created_at)
        if link.pinned:
            link.idle_since = None
        for name in entry.history.keys() & {"clicks", "bot_clicks"}:
            imported = entry.history[name]
            if self._layout.is_ours:  # Our own export's totals include the clicks counted here.
                before = getattr(link, f"imported_{name}")
                imported = before + max(0, imported - getattr(link, name))
            setattr(link, f"imported_{name}", imported)
