"""Form fields for a link's rules and split: a row of inputs for each entry.

They only collect. `shortlinks.editing.routing` checks the entries, as it does the API's.
"""

import re
from typing import Any

from django import forms
from django.http import QueryDict

from shortlinks.editing.fields import pasted_address
from shortlinks.editing.routing import CONDITIONS, MAX_RULES, Entry

COLUMNS = "|".join(["url", "weight", *CONDITIONS])
DEVICES = {"ios": "iOS", "android": "Android", "mobile": "Any mobile", "desktop": "Desktop"}


class Rows(forms.Widget):
    """Reads inputs named `FIELD-NUMBER-COLUMN`, in the page's order, which a script may change."""

    use_fieldset = True

    def __init__(self, row_template: str) -> None:
        super().__init__()
        self.template_name = "workspace/links/rows.html"
        self._row_template = row_template

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Entry]:
        rows: dict[str, Entry] = {}
        for key, values in (data or QueryDict()).lists():
            if match := re.fullmatch(rf"{name}-(\w+)-({COLUMNS})", key):
                rows.setdefault(match[1], {})[match[2]] = " ".join(values).strip()
        return [row for row in rows.values() if any(row.values())][: MAX_RULES + 1]

    def format_value(self, value: Any) -> Any:
        return value or []

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        extra = {"row_template": self._row_template, "devices": DEVICES.items()}
        return super().get_context(name, value, attrs) | extra


class RulesField(forms.Field):
    widget = Rows("workspace/links/rule_row.html")

    def to_python(self, value: Any) -> list[Entry]:
        return [self._rule(row) for row in value or []]

    def prepare_value(self, value: Any) -> list[Entry]:
        return [self._row(each) if "if" in each else each for each in value or []]

    @staticmethod
    def _rule(row: Entry) -> Entry:
        lists = ("country", "device", "language")
        conditions: Entry = {name: re.findall(r"[^\s,;]+", row.get(name, "")) for name in lists}
        conditions |= {name: row.get(name, "") for name in ("after", "before")}
        return {"if": conditions, "url": pasted_address(row.get("url", ""))}

    @staticmethod
    def _row(rule: Entry) -> Entry:
        # A date input takes no zone, and at most milliseconds.
        return {"url": rule["url"]} | {
            name: ", ".join(value) if isinstance(value, list) else value.removesuffix("Z")[:23]
            for name, value in rule["if"].items()
        }


class SplitField(forms.Field):
    widget = Rows("workspace/links/variant_row.html")

    def to_python(self, value: Any) -> list[Entry]:
        try:
            return [
                {"url": pasted_address(row.get("url", "")), "weight": float(row.get("weight") or 1)}
                for row in value or []
            ]
        except ValueError:
            raise forms.ValidationError("A weight is a number.") from None
