"""The form with all of a link's settings, which the admin and the workspace share."""

import copy
import secrets
from datetime import datetime
from typing import Any, cast

from ada_url import URL
from django import forms
from django.conf import settings
from django.utils import timezone

from backends.web.problems import Problem
from fetcher.extraction.page import MAX_DESCRIPTION, MAX_TITLE
from moderation.audit import Actor
from moderation.models import Account
from shortlinks import destinations, hosts, idempotency, links, validation
from shortlinks.editing import passwords, reservations, routing, snapshots
from shortlinks.editing.fields import AddressField, RulesField, SplitField, TagsField
from shortlinks.errors import InvalidLink
from shortlinks.models import SETTINGS, ShortLink
from shortlinks.validation import LinkInput

CARD_FIELDS = ("card_title", "card_description", "card_image_url")
ONLY_NEW = ("domain", "code", "reuse", "token")
ONLY_EXISTING = ("snapshot",)
LIMITS = {"title": MAX_TITLE, "card_title": MAX_TITLE, "card_description": MAX_DESCRIPTION}


def _text(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, required=False, help_text=help_text)


def _flag(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _moment(label: str) -> forms.DateTimeField:
    attrs = {"type": "datetime-local", "step": "1"}
    widget = forms.DateTimeInput(attrs, format="%Y-%m-%dT%H:%M:%S")
    return forms.DateTimeField(label=label, required=False, widget=widget, help_text="In UTC.")


class LinkInputForm(forms.Form):
    """Makes a link for `account`, or edits `link`. `host` is the request's Host header.

    It is stricter than the API where a person has probably made a mistake. A subclass may drop
    fields, and the link then keeps those settings.
    """

    url = AddressField(label="Target")
    domain = forms.ChoiceField(required=False)
    code = _text("Code", "Leave it empty to have one generated.")
    reuse = _flag("Reuse", "If the account has a link with this target and these settings, use it.")
    title = _text("Title", "A note for the owner. Visitors do not see it.")
    tags = TagsField(
        required=False, help_text='Separated by commas. Quote one that has a comma: "Smith, John".'
    )
    pinned = _flag("Pinned", "Keep it though nobody opens it.")
    disabled = _flag("Disabled", "Switch it off for now.")
    starts_at = _moment("Starts at")
    expires_at = _moment("Expires at")
    max_visits = forms.IntegerField(
        label="Visit limit", required=False, min_value=1, help_text="Previewers use none up."
    )
    fallback_url = AddressField(
        label="Fallback",
        required=False,
        help_text="Where visitors go while it is disabled, early, or has ended.",
    )
    password = forms.CharField(
        required=False,
        max_length=passwords.MAX_LENGTH,
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
        help_text="Visitors must type it.",
    )
    remove_password = _flag("Remove the password")
    rules = RulesField(
        required=False,
        help_text="One to a line, and the first match wins: country=DE,AT device=ios "
        "https://example.org/de. Conditions: country, device (ios, android, mobile, desktop), "
        "language, and after or before (2030-03-04T09:30, in UTC).",
    )
    split = SplitField(
        required=False,
        help_text="Shares out the visits that no rule takes, in place of the target. "
        "A weight and a URL to a line: 70 https://example.org/a",
    )
    forward_query = _flag("Forward query", "Append the visitor's query string to the target.")
    merge_query = _flag("Merge query", "A forwarded parameter replaces the target's of that name.")
    card_title = _text("Card title")
    card_description = _text("Card description")
    card_image_url = AddressField(label="Card image", required=False)
    token = forms.CharField(required=False, widget=forms.HiddenInput)  # A double click repeats it.
    snapshot = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(
        self,
        *args: Any,
        link: ShortLink | None = None,
        account: Account | None = None,
        host: str = "",
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        self.link, self.account, self._host = link, account, host
        self.changed: list[str] = []  # After `save`, the names of the settings that it changed.
        for name in ONLY_NEW if link else ONLY_EXISTING:
            self.fields.pop(name, None)
        if not (link and link.has_password):
            self.fields.pop("remove_password", None)
        elif "password" in self.fields:
            self.fields["password"].help_text = "It has one. Leave this empty to keep it."
        if isinstance(field := self.fields.get("domain"), forms.ChoiceField):
            everywhere = [hosts.MAIN, *settings.LINKCARD_SHORT_HOSTS]
            domains = reservations.domains_for(account) if account else everywhere
            field.choices = [(domain, hosts.short_url((domain, ""))) for domain in domains]
        ours = _values_of(link) if link else {"token": secrets.token_hex(16)}
        self.initial = {**self.initial, **ours}

    @property
    def wishes(self) -> LinkInput:
        given = self.cleaned_data
        wishes = {name: given[name] for name in given.keys() & LinkInput.__annotations__}
        if "disabled" in given:
            wishes["enabled"] = not given["disabled"]
        if not wishes.get("password") and not given.get("remove_password"):
            wishes.pop("password", None)
        wishes["card"] = {n.removeprefix("card_"): given[n] for n in CARD_FIELDS if n in given}
        return cast("LinkInput", wishes)

    def clean(self) -> None:
        for name, limit in LIMITS.items():
            if (length := len(self.cleaned_data.get(name, ""))) > limit:
                self.add_error(name, f"At most {limit:,} characters fit, and this has {length:,}.")
        for name in ("starts_at", "expires_at"):
            if (moment := self.cleaned_data.get(name)) and moment.year not in routing.YEARS:
                self.add_error(name, "Check the year.")
        if self._is_newly_past(self.cleaned_data.get("expires_at")):
            self.add_error("expires_at", "That is in the past. To stop the link, disable it.")
        try:
            if not self.errors:
                self._refuse_own_address(
                    self._try_edit(self.link) if self.link else self._try_new()
                )
        except InvalidLink as refusal:
            self._show(refusal)

    def save_link(self, actor: Actor | None = None) -> ShortLink:
        """Save a valid form. Raises `Problem` if somebody else's change has come in between."""
        if self.link is None:
            return idempotency.create_once(self._owner(), [self.wishes], self._key(), actor)[0]
        snapshot = self.cleaned_data.get("snapshot", "")
        self.changed = links.edit(self.link.pk, self.wishes, snapshot=snapshot, actor=actor)
        return ShortLink.objects.with_clicks().get(pk=self.link.pk)

    def save(self, actor: Actor | None = None) -> ShortLink | None:
        """Validate and save. None means that the form has errors to show."""
        try:
            return self.save_link(actor) if self.is_valid() else None
        except Problem as refusal:
            self._show(refusal)
            return None

    def _owner(self) -> Account:
        return cast("Account", self.account or self.cleaned_data["account"])

    def _key(self) -> str:
        """The same for a repeated submission, but not if the form was changed and sent again."""
        token = self.cleaned_data.get("token")
        return f"form {token} {idempotency.fingerprint([self.wishes])}" if token else ""

    def _trial_input(self) -> LinkInput:
        """The input with a stand-in for the password's hash, which is slow to make."""
        return validation.hashed(self.wishes, lambda password: "new")

    def _try_new(self) -> ShortLink:
        link = validation.draft(self._owner(), self._trial_input())
        reservations.Reservations().check(link)
        is_taken = link.code and ShortLink.objects.named([link.name]).exists()
        may_be_ours = self.wishes.get("reuse") or idempotency.was_used(self._owner(), self._key())
        if is_taken and not may_be_ours:
            raise InvalidLink("code", "This code is taken, or once was.")
        return link

    def _try_edit(self, link: ShortLink) -> ShortLink:
        wishes, trial = self._trial_input(), copy.copy(link)
        password = self.wishes.get("password")
        if password and passwords.matches(password, link.password_hash):  # As after a double click.
            del wishes["password_hash"], self.cleaned_data["password"]
            self.cleaned_data.pop("remove_password", None)
        snapshot = self.cleaned_data.get("snapshot", "")
        validation.amend(trial, snapshots.own_edits(link, wishes, snapshot))
        return trial

    def _refuse_own_address(self, link: ShortLink) -> None:
        new = set(link.targets) - set(self.link.targets if self.link else ())
        for url in filter(destinations.is_web, new):
            if hosts.is_short_link(URL(url), self._host):
                culprit = "url" if url == link.url else ""
                raise InvalidLink(culprit, f"{url} leads back to a short link of ours.")

    def _is_newly_past(self, expiry: datetime | None) -> bool:
        snapshot = self.cleaned_data.get("snapshot") or self.initial.get("snapshot", "")
        is_past = expiry is not None and expiry <= timezone.now()
        return is_past and not snapshots.had(snapshot, "expires_at", expiry)

    def _show(self, refusal: Problem) -> None:
        culprit = refusal.culprit if isinstance(refusal, InvalidLink) else ""
        if isinstance(refusal, snapshots.StaleEdit):
            culprit, data = "", copy.copy(cast("dict[str, str]", self.data))
            data[self.add_prefix("snapshot")] = refusal.snapshot
            self.data = data
        self.add_error(culprit if culprit in self.fields else None, refusal.detail)


def _values_of(link: ShortLink) -> dict[str, Any]:
    values = {name: getattr(link, name) for name in SETTINGS if name != "password_hash"}
    return values | {
        "tags": link.tags,
        "disabled": not link.enabled,
        "snapshot": snapshots.take(link),
    }
