from contextlib import suppress

from django.contrib import admin
from django.db.models import Q, QuerySet

from fetcher.links import digest
from fetcher.urls import InvalidURL
from moderation.admin import helpers
from moderation.admin.base import ReadOnlyAdmin
from moderation.desk import history, pasted
from moderation.models import AuditEntry, Reach


@admin.register(AuditEntry)
class AuditAdmin(ReadOnlyAdmin[AuditEntry]):
    list_display = ["when", "actor", "via", "deed", "why"]
    list_filter = ["action"]
    ordering = ["-id"]
    search_fields = ["subject"]
    search_help_text = "Paste a link (also an erased one), or type a site or a person's user name."
    actions = None
    fields = ["when", "actor", "via", "what", "note", "hash"]

    def audit_subject(self, obj: AuditEntry) -> str:
        return obj.subject

    def search(self, queryset: QuerySet[AuditEntry], text: str) -> QuerySet[AuditEntry]:
        wanted = Q(actor=text) | Q(fingerprint=digest(text))
        with suppress(InvalidURL):
            target = pasted.guess(text.removesuffix("*"))
            wanted |= Q(fingerprint=target.fingerprint)
            if target.reach == Reach.DOMAIN:
                wanted |= Q(site=digest(target.domain))
            else:
                wanted |= history.concerning([target])
        return queryset.filter(wanted)

    @admin.display(description="when (UTC)")
    def when(self, entry: AuditEntry) -> str:
        return entry.at.strftime("%Y-%m-%d %H:%M:%S")

    @admin.display(description="what")
    def deed(self, entry: AuditEntry) -> str:
        return helpers.brief(entry.what, 140)

    def why(self, entry: AuditEntry) -> str:
        return helpers.brief(entry.note, 140)

    def hash(self, entry: AuditEntry) -> str:
        return entry.fingerprint
