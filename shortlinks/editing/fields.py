"""Form fields for a link's addresses and lists. They only parse: `validation` checks the result."""

import re
from typing import Any

from django import forms

from fetcher import linkify
from shortlinks.editing import tags
from shortlinks.editing.routing import Entry

MAX_TAGS_TEXT = 20_000

_CONDITION = re.compile(r"([A-Za-z]+) *= *([^\s,]+(?: *, *[^\s,]+)*)\s*")
_ARROW = re.compile(r"^(?:->|=>|→)\s*")
_WEIGHTED = re.compile(r"(?:(\d{1,9}(?:[.,]\d+)?) *%?\s+)?(.+)")
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+-]*:\S", re.IGNORECASE)
_ADDRESS_START = re.compile(r"https?:|[\w.-]*(?::\d+)?[/?#]", re.IGNORECASE)
_LATER_LINK = re.compile(r"\shttps?://", re.IGNORECASE)


def pasted_address(text: str) -> str:
    """The link in a sentence, in brackets or in Markdown, as apps share it. Refuses several.

    Text that starts as an address stays whole, because a path may hold spaces or end in a dot.
    """
    if len(text) > linkify.MAX_WORD_LENGTH or _OTHER_SCHEME.match(text):
        return text
    if _ADDRESS_START.match(text):
        found = [text, *_LATER_LINK.findall(text)]
    else:
        found = list({link.text for link in linkify.scan(text, "markdown") if "://" in link.text})
    if len(found) > 1:
        raise forms.ValidationError("That is more than one link. Give one at a time.")
    return found[0] if found else text


class AddressField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return pasted_address(super().to_python(value) or "")


class TagsField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        text = super().to_python(value) or ""
        if len(text) > MAX_TAGS_TEXT:
            raise forms.ValidationError("That is too many tags.")
        return tags.parse(text)

    def prepare_value(self, value: Any) -> Any:
        return tags.as_text(value) if isinstance(value, list) else value


class LinesField(forms.CharField):
    """A list of entries, one to a line."""

    widget = forms.Textarea(attrs={"rows": 3, "spellcheck": "false"})

    def parse(self, line: str) -> Entry:
        raise NotImplementedError

    def as_line(self, entry: Entry) -> str:
        raise NotImplementedError

    def to_python(self, value: Any) -> Any:
        lines = (line.strip() for line in (super().to_python(value) or "").splitlines())
        return [self.parse(line) for line in lines if line]

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(self.as_line, value)) if isinstance(value, list) else value


class RulesField(LinesField):
    """Lines such as `country=DE,AT device=ios https://example.org/de`."""

    def parse(self, line: str) -> Entry:
        conditions: Entry = {}
        while match := _CONDITION.match(line):
            name, line = match[1].lower(), line[match.end() :]
            if name in ("after", "before"):
                conditions[name] = match[2]
            else:
                conditions.setdefault(name, []).extend(match[2].split(","))
        return {"if": conditions, "url": pasted_address(_ARROW.sub("", line))}

    def as_line(self, entry: Entry) -> str:
        conditions = (
            f"{name}={','.join(value) if isinstance(value, list) else value}"
            for name, value in entry["if"].items()
        )
        return " ".join([*conditions, entry["url"]])


class SplitField(LinesField):
    """Lines such as `70 https://example.org/a`. A line without a weight has the weight 1."""

    def parse(self, line: str) -> Entry:
        weight, url = _WEIGHTED.findall(line)[0]
        url = pasted_address(_ARROW.sub("", url))
        return {"url": url, "weight": float(weight.replace(",", ".") or 1)}

    def as_line(self, entry: Entry) -> str:
        return f"{entry['weight']} {entry['url']}"
