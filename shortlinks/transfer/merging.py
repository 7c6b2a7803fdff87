"""Merges a batch of imported links into the table."""

from collections import Counter
from datetime import datetime

from backends.db import bulk_insert
from moderation.models import Change
from shortlinks import links, validation
from shortlinks.cards import owner_image
from shortlinks.clicks import summaries
from shortlinks.codes import syntax
from shortlinks.editing.reservations import Reservations
from shortlinks.errors import InvalidLink
from shortlinks.models import SETTINGS, ShortLink
from shortlinks.redirect import cached_link
from shortlinks.transfer import daily_clicks
from shortlinks.transfer.daily_clicks import Counts
from shortlinks.transfer.row_parser import ImportRow, Layout

OWNERS_NOTES = ("title", "tag_text", "pinned")
SEEN_BY_VISITORS = [*(n for n in SETTINGS if n not in OWNERS_NOTES), "card_picture", "visits_used"]
UPDATED = [
    *SEEN_BY_VISITORS,
    *OWNERS_NOTES,
    *"idle_since created_at revision".split(),
    *"imported_clicks imported_bot_clicks card_image_failure awaited_image".split(),
]


class Merge:
    """Works out the changes, which `write` saves. Each row comes with its account's id."""

    def __init__(
        self, layout: Layout, entries: list[tuple[ImportRow, int | None]], *, lock: bool = False
    ) -> None:
        self._layout, self._reservations = layout, Reservations()
        self.refusals: list[tuple[int, str]] = []
        self.accepted: list[tuple[ImportRow, str]] = []  # Each with its outcome.
        self._new: list[ShortLink] = []
        self._changed: list[tuple[ShortLink, set[str]]] = []
        self._clicks: list[tuple[ShortLink, Counts, datetime | None]] = []
        found = ShortLink.objects.named(entry.name for entry, _ in entries).with_clicks()
        found = found.select_for_update(of=["self"]).order_by("pk") if lock else found
        existing = {link.name: link for link in found}
        counted = {entry.name for entry, _ in entries if "daily_clicks" in entry.history}
        self._tallies = daily_clicks.stored([existing[n].pk for n in counted & existing.keys()])
        self._lower_case = _taken_in_lower_case([entry for entry, _ in entries])
        for entry, account_id in entries:
            try:
                if entry.name in existing:
                    outcome = self._update(existing[entry.name], entry, account_id)
                else:
                    outcome = self._create(entry, account_id)
                self.accepted.append((entry, outcome))
            except InvalidLink as refusal:
                self.refusals.append((entry.line, refusal.detail))

    def outcomes(self) -> dict[str, int]:
        """How many links are created, updated and unchanged, and how many codes are retired."""
        return Counter(outcome for _, outcome in self.accepted)

    def write(self) -> None:
        self._insert_new()
        with summaries.recounting([link.pk for link in self._changed_in("tag_text")]):
            bulk_insert.insert(self._changed_in(*UPDATED), or_update=UPDATED)
        daily_clicks.add(self._clicks)
        cached_link.announce(self._changed_in(*SEEN_BY_VISITORS))
        owner_image.release_images(link.pk for link in self._changed_in("card_image_url"))
        links.notify("created", [link for link in self._new if not link.deleted_at])
        links.notify("updated", self._changed_in(*SETTINGS))

    def _insert_new(self) -> None:
        if not self._new:
            return
        bulk_insert.insert(self._new)
        saved = ShortLink.objects.named(link.name for link in self._new)
        ids = {(domain, code): pk for domain, code, pk in saved.values_list("domain", "code", "pk")}
        for link in self._new:
            link.pk = ids[link.name]
        Change.announce(cached_link.ADDED_TOPIC)

    def _changed_in(self, *columns: str) -> list[ShortLink]:
        return [link for link, changed in self._changed if not changed.isdisjoint(columns)]

    def _create(self, entry: ImportRow, account_id: int | None) -> str:
        domain, code = entry.name
        link = ShortLink(account_id=account_id, domain=domain, code=code)
        self._reservations.check(link)
        if (domain, code.lower()) in self._lower_case:
            validation.refuse_lookalike(entry.name)
        link.created_at = entry.history.get("created_at", link.created_at)
        if deleted_at := entry.history.get("deleted_at"):
            link.account_id, link.former_account_id, link.deleted_at = None, account_id, deleted_at
            self._new.append(link)
            return "retired"
        link.pinned, link.imported_from = True, entry.former_host
        link.forward_query = link.merge_query = self._layout.is_shlinks
        self._note_clicks(link, entry, self._fill(link, entry))
        self._new.append(link)
        return "created"

    def _update(self, link: ShortLink, entry: ImportRow, account_id: int | None) -> str:
        if "deleted_at" in entry.history:  # An import deletes nothing, and the code is taken.
            return "unchanged"
        if link.deleted_at:
            raise InvalidLink("code", f"The code {link.code} belongs to a link that was deleted.")
        if link.account_id != account_id:
            raise InvalidLink("code", f"The code {link.code} is taken by another account.")
        before = vars(link).copy()
        clicks = self._fill(link, entry)
        changed = {name for name in UPDATED if getattr(link, name) != before[name]}
        is_same_link = self._layout.is_ours or link.imported_from == entry.former_host
        if changed & {"url", "rules", "split", "fallback_url"} and not is_same_link:
            raise InvalidLink("code", f"The code {link.code} is taken by a link from elsewhere.")
        if changed.intersection(SEEN_BY_VISITORS):
            link.revision += 1
        self._changed.append((link, changed))
        self._note_clicks(link, entry, clicks)
        return "updated" if changed or clicks else "unchanged"

    def _note_clicks(self, link: ShortLink, entry: ImportRow, clicks: Counts) -> None:
        if clicks:
            self._clicks.append((link, clicks, entry.history.get("last_clicked_at")))

    def _fill(self, link: ShortLink, entry: ImportRow) -> Counts:
        """Apply the row to the link. Returns the daily counts that have to be added to its own."""
        history = entry.history
        validation.amend(link, entry.wishes)
        link.created_at = history.get("created_at", link.created_at)
        if link.pinned:
            link.idle_since = None
        if link.max_visits:  # Elsewhere, every click counts against the limit.
            used = history.get("visits_used", history.get("clicks", 0))
            link.visits_used = max(link.visits_used, used)
        added = daily_clicks.missing(history.get("daily_clicks", {}), self._tallies[link.pk])
        for place, name in enumerate(("clicks", "bot_clicks")):
            if name not in history:
                continue
            imported = history[name]
            if self._layout.is_ours:  # Our own export's totals include the clicks with a day.
                total = getattr(link, name)
                dated = total - getattr(link, f"imported_{name}")
                dated += sum(counts[place] for counts in added.values())
                imported = max(0, max(imported, total) - dated)
            setattr(link, f"imported_{name}", imported)
        return added


def _taken_in_lower_case(entries: list[ImportRow]) -> set[tuple[str, str]]:
    """The stored links' names of which these rows' codes could be spellings in capitals."""
    lower = ((entry.name[0], syntax.as_generated(entry.name[1])) for entry in entries)
    found = ShortLink.objects.named((domain, code) for domain, code in lower if code)
    return set(found.values_list("domain", "code"))
