"""The requests and responses of the moderation routes."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers

from backends.errors import InvalidInput
from fetcher.extraction import clean_text
from fetcher.urls import InvalidURL
from moderation import takedowns, targets
from moderation.api.fields import AddressField
from moderation.models import Category, Reach, Report, Takedown, TakedownEvent
from moderation.models.reports import MAX_REASON

MAX_PAGE = 1000


class TargetField(AddressField):
    def __init__(self, reach: Reach, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reach = reach

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, str):
            self._refuse("It must be a string.")
        try:
            return targets.parse(self.reach, data)
        except InvalidURL as error:
            self._refuse(str(error))


class NewTakedownSerializer(serializers.Serializer[Any]):
    url = TargetField(
        Reach.URL, required=False, help_text="One link, or the address of one of our images."
    )
    prefix = TargetField(Reach.PREFIX, required=False, help_text="Scheme and query are ignored.")
    domain = TargetField(Reach.DOMAIN, required=False, help_text="Covers its subdomains too.")
    note = serializers.CharField(help_text="Why. Only staff see it.")
    category = serializers.ChoiceField(Category.choices, required=False)
    expires_at = serializers.DateTimeField(
        required=False, allow_null=True, help_text="When it is restored by itself. Null is never."
    )

    def validate_expires_at(self, moment: datetime | None) -> datetime | None:
        try:
            return takedowns.checked_end(moment)
        except InvalidInput as error:
            raise serializers.ValidationError(str(error)) from None

    def validate_note(self, note: str) -> str:
        try:
            return takedowns.checked_note(note)
        except takedowns.InvalidNote as error:
            raise serializers.ValidationError(str(error)) from None

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = [attrs[reach] for reach in Reach.values if reach in attrs]
        if len(given) != 1:
            raise serializers.ValidationError("Give exactly one of url, prefix and domain.")
        return attrs | {"target": given[0]}


class TakedownSerializer(serializers.ModelSerializer[Takedown]):
    class Meta:
        model = Takedown
        fields = ["id", "reach", "target", "category", "note", "created_at", "expires_at"]


class TakedownListSerializer(serializers.Serializer[Any]):
    results = TakedownSerializer(many=True)


class FeedQuery(serializers.Serializer[Any]):
    since = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="The cursor of an earlier answer, or an ISO 8601 time. Empty means the start.",
    )
    limit = serializers.IntegerField(min_value=1, max_value=MAX_PAGE, default=200)

    def validate_since(self, since: str) -> int:
        """Convert a cursor or a time to the id of the last event to skip."""
        is_cursor = re.fullmatch("[0-9]{0,9}", since)
        return int(since or 0) if is_cursor else _last_event_before(_moment(since))


class TakedownEventSerializer(serializers.ModelSerializer[TakedownEvent]):
    id = serializers.IntegerField(source="takedown_id", help_text="The takedown's id.")
    reach = serializers.ChoiceField(Reach.choices, source="takedown.reach")
    target = serializers.CharField(source="takedown.target")
    category = serializers.ChoiceField(Category.choices, source="takedown.category")

    class Meta:
        model = TakedownEvent
        fields = ["id", "action", "reach", "target", "category", "at"]


class FeedSerializer(serializers.Serializer[Any]):
    results = TakedownEventSerializer(many=True)
    cursor = serializers.CharField(help_text="Keep it, and send it as `since` next time.")
    next = serializers.CharField(allow_null=True, help_text="The next page, if there is one yet.")


class NewReportSerializer(serializers.Serializer[Any]):
    url = TargetField(Reach.URL)
    reason = serializers.CharField(max_length=MAX_REASON, help_text="In the user's own words.")

    def validate_reason(self, reason: str) -> str:
        if cleaned := clean_text(reason, MAX_REASON):
            return cleaned
        raise serializers.ValidationError("This field may not be blank.")


class ReportSerializer(serializers.ModelSerializer[Report]):
    class Meta:
        model = Report
        fields = ["id", "url", "reason", "created_at"]


def _moment(text: str) -> datetime:
    # The plus of an offset becomes a space unless the client escapes it.
    text = re.sub(r"(:\d\d(?:\.\d+)?) (\d\d:?\d\d)$", r"\1+\2", text)
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text)
        if not text.isdecimal():
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    raise serializers.ValidationError("Give a cursor, or a time such as 2026-01-05T10:00:00Z.")


def _last_event_before(moment: datetime) -> int:
    earlier = TakedownEvent.objects.filter(at__lt=moment).order_by("-at")
    return earlier.values_list("id", flat=True).first() or 0
