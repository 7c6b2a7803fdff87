"""Campaign parameters (`utm_*`) as inputs of their own. They are stored in the target alone."""

from collections.abc import Mapping
from urllib.parse import parse_qsl, quote, unquote_plus

from django import forms

EXAMPLES = {
    "utm_source": "newsletter",
    "utm_medium": "email",
    "utm_campaign": "spring",
    "utm_term": "shoes",
    "utm_content": "banner",
}


def fields() -> dict[str, forms.Field]:
    """Each remembers what the page showed, so that only the ones that were edited are applied."""
    return {
        name: forms.CharField(
            label=name.removeprefix("utm_").capitalize(),
            required=False,
            show_hidden_initial=True,
            widget=forms.TextInput({"placeholder": f"e.g. {example}", "autocapitalize": "none"}),
        )
        for name, example in EXAMPLES.items()
    }


def parameters_of(url: str) -> dict[str, str]:
    query = url.partition("#")[0].partition("?")[2]
    return {name: value for name, value in parse_qsl(query) if name in EXAMPLES}


def with_parameters(url: str, parameters: Mapping[str, str]) -> str:
    """Set these parameters, or remove the empty ones. The rest of the URL stays as it is."""
    if not parameters:
        return url
    address, hash_sign, fragment = url.partition("#")
    start, _, query = address.partition("?")
    pairs = filter(None, query.split("&"))
    kept = [pair for pair in pairs if unquote_plus(pair.partition("=")[0]) not in parameters]
    added = [f"{name}={quote(value, safe='')}" for name, value in parameters.items() if value]
    query = "&".join(kept + added)
    return f"{start}{'?' if query else ''}{query}{hash_sign}{fragment}"
