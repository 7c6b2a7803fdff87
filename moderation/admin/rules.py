from contextlib import suppress
from functools import cached_property
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from backends.web import snapshots
from fetcher.urls import InvalidURL, host_and_parents
from moderation import targets
from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.admin.fields import HostField, SpanField, in_words
from moderation.admin.stale_forms import SnapshotForm
from moderation.desk import pasted
from moderation.models import DomainRule, Reach
from moderation.targets import Target

USUAL_OR_NOT = [("unknown", "As usual"), ("true", "Yes"), ("false", "No")]


class _Choice(forms.NullBooleanSelect):
    def __init__(self) -> None:
        super().__init__()
        self.choices = USUAL_OR_NOT


class DomainRuleForm(SnapshotForm, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        field_classes = {"domain": HostField, "lifetime": SpanField}
        widgets = {"headless": _Choice, "obey_robots": _Choice, "note": forms.Textarea({"rows": 2})}
        help_texts = {"lifetime": "How long its cards stay fresh, such as 2 hours. At most 7 days."}

    @cached_property
    def _stored(self) -> dict[str, Any]:
        """First read in `clean`, before Django copies the input to the instance."""
        names = [name for name in self.fields if name != "snapshot"] if self.instance.pk else []
        return {name: getattr(self.instance, name) for name in names}

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "snapshot":
            return snapshots.take(self._stored)
        return super().get_initial_for_field(field, field_name)

    @property
    def changed_data(self) -> list[str]:
        """For the audit trail: what differs from the stored rule, once the form is merged."""
        if not (self._stored and self.is_valid()):
            return [name for name in super().changed_data if name != "snapshot"]
        return [name for name, value in self._stored.items() if self.cleaned_data[name] != value]

    def clean(self) -> None:
        super().clean()
        self.merge_with(self._stored, self._stored)

    def clean_domain(self) -> str:
        host: str = self.cleaned_data["domain"]
        try:
            return host if host == self.instance.domain else targets.one_site(host)
        except InvalidURL as error:
            raise forms.ValidationError(str(error)) from None

    def clean_celery_queue(self) -> str:
        queue: str = self.cleaned_data["celery_queue"]
        if queue == settings.CELERY_TASK_DEFAULT_QUEUE:
            raise forms.ValidationError(
                "That queue's workers hold our secrets, and must not fetch."
            )
        return queue


@admin.register(DomainRule)
class DomainRuleAdmin(StaffAdmin[DomainRule]):
    form = DomainRuleForm
    list_display = ["domain", "effect", "why"]
    ordering = ["domain"]
    search_fields = ["domain"]
    fieldsets = [
        (None, {"fields": ["domain", "note", "snapshot"]}),
        (
            "What is different for this site",
            {
                "description": "Leave a field empty to keep what is usual.",
                "fields": ["lifetime", "concurrency", "user_agent", "headless", "obey_robots"],
            },
        ),
        ("For operators", {"fields": ["celery_queue"]}),
    ]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[DomainRule], search_term: str
    ) -> tuple[QuerySet[DomainRule], bool]:
        """Also finds the rules that apply to a pasted link."""
        found, _ = super().get_search_results(request, queryset, search_term)
        with suppress(InvalidURL):
            found |= queryset.filter(domain__in=host_and_parents(pasted.guess(search_term).host))
        return found, False

    def audit_subject(self, obj: DomainRule) -> Target:
        return Target(Reach.DOMAIN, obj.domain)

    def effect(self, rule: DomainRule) -> str:
        parts = (
            rule.lifetime and f"fresh for {in_words(rule.lifetime)}",
            rule.concurrency and f"{rule.concurrency} at once",
            rule.user_agent and "own User-Agent",
            {True: "in a browser", False: "never in a browser", None: ""}[rule.headless],
            {True: "obeys robots.txt", False: "ignores robots.txt", None: ""}[rule.obey_robots],
            rule.celery_queue and f"queue {rule.celery_queue}",
        )
        return ", ".join(str(part) for part in parts if part)

    def why(self, rule: DomainRule) -> str:
        return helpers.brief(rule.note)
