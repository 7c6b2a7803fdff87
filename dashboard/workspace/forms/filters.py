"""What a query string can ask of the list of links, the charts and a QR code."""

from typing import Any

from django import forms
from django.conf import settings

from backends import periods
from backends.errors import InvalidInput
from shortlinks import hosts, qr
from shortlinks.models import ShortLinkQuerySet, State

MAIN_HOST = "main"  # In a query, where an empty value means every host.
ORDERS = {"": ("-id",), "oldest": ("id",), "clicks": ("-clicks", "-id")}


def _host_choices() -> list[tuple[str, str]]:
    main = MAIN_HOST, hosts.hostname_in(settings.LINKCARD_PUBLIC_URL)
    return [("", "Any host"), main, *((host, host) for host in settings.LINKCARD_SHORT_HOSTS)]


class ScopeForm(forms.Form):
    """Narrows an account's links to a tag or a host."""

    tag = forms.CharField(required=False, max_length=200)
    host = forms.ChoiceField(required=False, choices=_host_choices)

    def __init__(self, *args: Any, domains: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        allowed = {"", MAIN_HOST, *domains}
        self.hosts = [choice for choice in _host_choices() if choice[0] in allowed]

    @property
    def domain(self) -> str | None:
        host = self.cleaned_data["host"]
        return hosts.MAIN if host == MAIN_HOST else host or None


class ListForm(ScopeForm):
    q = forms.CharField(label="Search", required=False, max_length=2000)
    state = forms.ChoiceField(
        required=False,
        choices=[("", "Any state"), *(c for c in State.choices if c[0] != State.TAKEN_DOWN)],
    )
    order = forms.ChoiceField(
        required=False, choices={"": "Newest", "oldest": "Oldest", "clicks": "Most clicks"}
    )
    page = forms.IntegerField(required=False, min_value=1, max_value=100_000)
    made = forms.IntegerField(required=False)

    @property
    def is_narrowed(self) -> bool:
        return any(self[name].value() for name in ("q", "tag", "host", "state"))

    def narrow(self, links: ShortLinkQuerySet) -> ShortLinkQuerySet:
        if not self.is_valid():
            return links.none()
        given = self.cleaned_data
        links = links.mentioning(given["q"]) if given["q"] else links
        links = links.tagged(given["tag"]) if given["tag"] else links
        links = links.in_state(given["state"]) if given["state"] else links
        links = links if self.domain is None else links.filter(domain=self.domain)
        return links.order_by(*ORDERS[given["order"]])


class PeriodForm(forms.Form):
    """`from` and `to`, as in the API, or the last `days`."""

    PRESETS = {7: "7 days", 30: "30 days", 90: "90 days", 365: "A year"}

    to = forms.DateField(required=False)
    days = forms.IntegerField(required=False, min_value=1, max_value=periods.MAX_DAYS)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["from"] = forms.DateField(required=False)
        self.period = periods.Period.of()  # Until valid dates replace it.

    def clean(self) -> None:
        given = self.cleaned_data
        try:
            if not self.errors:
                days = given["days"] or periods.DEFAULT_DAYS
                self.period = periods.Period.of(given["from"], given["to"], days)
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


class QRForm(forms.Form):
    size = forms.IntegerField(required=False, min_value=qr.MIN_SIZE, max_value=qr.MAX_SIZE)
    color = forms.CharField(required=False, empty_value=qr.BLACK)
    background = forms.CharField(required=False, empty_value=qr.WHITE)


def complaints(form: forms.Form) -> str:
    """A form's errors as one text, for a form whose fields are not drawn one by one."""
    named = (f"{field.label}: {error}" for field in form for error in field.errors)
    return " ".join([*map(str, form.non_field_errors()), *named])
