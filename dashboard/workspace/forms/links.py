"""The forms that make and edit links. Their checks are those of the API and the admin."""

from datetime import datetime
from typing import Any

from django import forms
from django.forms import BoundField
from django.utils import timezone

from dashboard.workspace.forms import campaign, rows
from shortlinks.editing.fields import TagsField
from shortlinks.editing.forms import LinkInputForm
from shortlinks.editing.routing import YEARS
from shortlinks.models import ShortLink, ShortLinkQuerySet
from shortlinks.validation import LinkInput, plain

ADDRESS = {"inputmode": "url", "autocomplete": "off", "autocapitalize": "none"}
MAX_BULK = 1000

# The parts of the form after the first, each folded away until it holds something.
SECTIONS = {
    "campaign": tuple(campaign.EXAMPLES),
    "rules": ("rules",),
    "split": ("split",),
    "limits": ("starts_at", "expires_at", "max_visits", "fallback_url", "disabled", "pinned"),
    "password": ("password", "remove_password"),
    "card": ("card_title", "card_description", "card_image_url"),
    "query": ("forward_query", "merge_query"),
}


class LinkForm(LinkInputForm):
    rules = rows.RulesField(required=False)  # type: ignore[assignment]
    split = rows.SplitField(required=False)  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= campaign.fields()
        self.initial = {**self.initial, **campaign.parameters_of(self.initial.get("url", ""))}
        for name in self.fields.keys() & {"url", "fallback_url", "card_image_url"}:
            self.fields[name].widget.attrs |= ADDRESS | {"placeholder": "https://"}
        for name in self.fields.keys() & {"title", "card_title", "card_description"}:
            self.fields[name].widget.attrs["dir"] = "auto"
        self.fields["tags"].widget.attrs |= {"list": "tags", "autocomplete": "off"}
        if "domain" in self.fields:
            self.fields["domain"].label = "Short host"
            self.fields["code"].widget.attrs |= {"autocomplete": "off", "autocapitalize": "none"}
            if self.account and (own := self.account.reserved_hosts.first()):
                self.initial.setdefault("domain", own.domain)

    def clean(self) -> None:
        given = self.cleaned_data
        edited = {n: given[n] for n in campaign.EXAMPLES if n in given and n in self.changed_data}
        if "url" in given:
            given["url"] = campaign.with_parameters(given["url"], edited)
        super().clean()

    @property
    def campaign_fields(self) -> list[BoundField]:
        return [self[name] for name in campaign.EXAMPLES]

    @property
    def in_use(self) -> dict[str, bool]:
        """For each section, whether it holds a value or an error."""
        return {
            section: any(self[n].value() or self[n].errors for n in names if n in self.fields)
            for section, names in SECTIONS.items()
        }


class ShortenForm(LinkForm):
    """The box above the list. Pasting a link twice gives the same short link."""

    KEPT = ("url", "domain", "code", "tags", "token", *campaign.EXAMPLES)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields = {name: self.fields[name] for name in self.KEPT}
        self.fields["url"].widget.attrs["placeholder"] = "Paste a link"
        self.fields["url"].error_messages["required"] = "Paste a link first."

    @property
    def wishes(self) -> LinkInput:
        return super().wishes | {"reuse": True}


class BulkForm(forms.Form):
    """One change to many links. Each `link` is an id, or several with commas between."""

    ACTIONS = {
        "add_tags": "Add tags",
        "remove_tags": "Remove tags",
        "enable": "Enable",
        "disable": "Disable",
        "expire": "Set the expiry (UTC)",
        "never_expire": "Remove the expiry",
        "pin": "Pin",
        "unpin": "Unpin",
        "delete": "Delete",
    }

    link = forms.Field(
        widget=forms.MultipleHiddenInput, error_messages={"required": "Tick some links first."}
    )
    action = forms.ChoiceField(choices=ACTIONS)
    tags = TagsField(required=False)
    expires_at = forms.DateTimeField(required=False)
    confirmed = forms.BooleanField(required=False)

    def clean_link(self) -> set[int]:
        texts = ",".join(self.cleaned_data["link"]).split(",")
        ids = {int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 19}
        if len(ids) > MAX_BULK:
            raise forms.ValidationError(f"At most {MAX_BULK:,} links can be changed at once.")
        return ids

    def clean(self) -> None:
        action, expiry = self.cleaned_data.get("action", ""), self.cleaned_data.get("expires_at")
        if action.endswith("_tags") and not self.cleaned_data.get("tags"):
            raise forms.ValidationError("Type at least one tag.")
        if action == "expire" and not (expiry and _is_ahead(expiry)):
            raise forms.ValidationError("Give an expiry in the future.")

    def chosen(self, links: ShortLinkQuerySet) -> ShortLinkQuerySet:
        return links.filter(pk__in=self.cleaned_data["link"])

    def wishes_for(self, link: ShortLink) -> LinkInput:
        given = self.cleaned_data
        typed = {plain(tag).casefold() for tag in given["tags"]}
        held = {tag.casefold() for tag in link.tags}
        wishes: dict[str, LinkInput] = {
            "add_tags": {
                "tags": link.tags + [t for t in given["tags"] if t.casefold() not in held]
            },
            "remove_tags": {"tags": [tag for tag in link.tags if tag.casefold() not in typed]},
            "enable": {"enabled": True},
            "disable": {"enabled": False},
            "expire": {"expires_at": given["expires_at"]},
            "never_expire": {"expires_at": None},
            "pin": {"pinned": True},
            "unpin": {"pinned": False},
        }
        return wishes[given["action"]]


def _is_ahead(moment: datetime) -> bool:
    return moment.year in YEARS and moment > timezone.now()
