from django import forms
from django.conf import settings
from django.contrib import admin

from moderation.admin import helpers
from moderation.admin.base import StaffAdmin
from moderation.admin.fields import HostField, SpanField, in_words
from moderation.models import DomainRule, Reach
from moderation.targets import Target

USUAL_OR_NOT = [("unknown", "As usual"), ("true", "Yes"), ("false", "No")]


class _Choice(forms.NullBooleanSelect):
    def __init__(self) -> None:
        super().__init__()
        self.choices = USUAL_OR_NOT


class DomainRuleForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        field_classes = {"domain": HostField, "lifetime": SpanField}
        widgets = {"headless": _Choice, "obey_robots": _Choice, "note": forms.Textarea({"rows": 2})}
        help_texts = {"lifetime": "How long its cards stay fresh, such as 2 hours. At most 7 days."}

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
        (None, {"fields": ["domain", "note"]}),
        (
            "What is different for this site",
            {
                "description": "Leave a field empty to keep what is usual.",
                "fields": ["lifetime", "concurrency", "user_agent", "headless", "obey_robots"],
            },
        ),
        ("For operators", {"fields": ["celery_queue"]}),
    ]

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
