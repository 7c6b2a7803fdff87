from django import forms

from fetcher import urls


class LinkForm(forms.Form):
    url = forms.CharField(error_messages={"required": "Paste a link first."})

    def clean_url(self) -> str:
        try:
            return urls.parse_typed(self.cleaned_data["url"]).href
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None
