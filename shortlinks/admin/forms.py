from typing import Any, cast

from django import forms
from django.conf import settings

from shortlinks import hosts, validation
from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLink
from shortlinks.validation import LinkInput

CARD_FIELDS = ("card_title", "card_description", "card_image_url")
ONE_LINE = forms.TextInput(attrs={"class": "vLargeTextField"})


def _domains() -> list[tuple[str, str]]:
    domains = [hosts.MAIN, *settings.LINKCARD_SHORT_HOSTS]
    return [(domain, hosts.short_url((domain, ""))) for domain in domains]


class LinkForm(forms.ModelForm):  # type: ignore[type-arg]
    """Only collects link input. Validation and saving are shared with the API."""

    domain = forms.ChoiceField(choices=_domains, required=False)
    code = forms.CharField(required=False, help_text="Leave it empty to have one generated.")
    tags = forms.CharField(required=False, widget=ONE_LINE, help_text="Separated by commas.")

    class Meta:
        model = ShortLink
        fields = ["account", "url", "title", "expires_at", "pinned", "forward_query", *CARD_FIELDS]
        widgets = dict.fromkeys(("url", "title", *CARD_FIELDS), ONE_LINE)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["tags"] = ", ".join(self.instance.tags)

    @property
    def wishes(self) -> LinkInput:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        wishes = {name: changed[name] for name in changed.keys() & LinkInput.__annotations__}
        if "tags" in changed:
            wishes["tags"] = changed["tags"].split(",")
        wishes["card"] = {n.removeprefix("card_"): changed[n] for n in CARD_FIELDS if n in changed}
        return cast("LinkInput", wishes)

    def clean(self) -> None:
        try:
            if not self.errors:
                self._validate_input()
        except InvalidLink as refusal:
            self.add_error(refusal.culprit, refusal.detail)

    def _validate_input(self) -> None:
        if self.instance.pk:
            validation.amend(ShortLink(), self.wishes)
            return
        link = validation.draft(self.cleaned_data["account"], self.wishes)
        if ShortLink.objects.named([link.name]).exists():
            raise InvalidLink("code", "This code is taken, or once was.")
