from typing import Any

from django import forms

from shortlinks.editing.forms import CARD_FIELDS, LinkInputForm
from shortlinks.models import ShortLink


class LinkForm(LinkInputForm, forms.ModelForm):  # type: ignore[misc, type-arg]
    """The shared form with a choice of account. The admin needs it to be a model form."""

    host = ""

    class Meta:
        model = ShortLink
        fields = ["account"]

    def __init__(self, *args: Any, instance: ShortLink | None = None, **kwargs: Any) -> None:
        super().__init__(*args, instance=instance, link=instance, host=self.host, **kwargs)
        if instance:
            del self.fields["account"]
        for name in ("url", "title", "tags", "fallback_url", "rules", "split", *CARD_FIELDS):
            self.fields[name].widget.attrs["class"] = "vLargeTextField"
