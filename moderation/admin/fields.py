"""Form fields that take what people type."""

import re
from datetime import timedelta
from typing import Any

from django import forms

from fetcher.urls import InvalidURL
from moderation import targets
from moderation.desk import pasted

UNITS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}

_PART = (
    r"(\d{1,9}(?:\.\d{1,3})?) *(w|weeks?|d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)"
)
_SPAN = re.compile(rf"(?:{_PART}(?:[ ,]|and)*){{1,5}}")
_SECONDS = {unit[0]: seconds for unit, seconds in UNITS.items()}


class SpanField(forms.DurationField):
    """A duration such as "90 minutes", "2h" or "1 day 6 hours". A bare number is refused."""

    default_error_messages = {"invalid": "Give a time with its unit, such as 30 minutes or 2 days."}

    def to_python(self, value: Any) -> timedelta | None:
        if not isinstance(value, str) or not value.strip() or value.count(":") == 2:
            return super().to_python(value.strip() if isinstance(value, str) else value)
        text = value.strip().lower()
        if not _SPAN.fullmatch(text):
            raise forms.ValidationError(self.error_messages["invalid"])
        seconds = sum(float(count) * _SECONDS[unit[0]] for count, unit in re.findall(_PART, text))
        return timedelta(seconds=min(seconds, 1e9))

    def prepare_value(self, value: Any) -> Any:
        return in_words(value) if isinstance(value, timedelta) else value


class HostField(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        text = super().to_python(value)
        try:
            return text and targets.parse_host(pasted.only(text))
        except InvalidURL as error:
            raise forms.ValidationError(str(error)) from None


def in_words(span: timedelta) -> str:
    seconds = max(1, round(span.total_seconds()))
    unit = next(unit for unit, size in UNITS.items() if seconds % size == 0)
    count = seconds // UNITS[unit]
    return f"{count} {unit}{'' if count == 1 else 's'}"
