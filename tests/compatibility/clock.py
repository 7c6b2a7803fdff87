"""Moves a recording to the present, so that nothing in it expires or is swept as it ages."""

import re
import time
from datetime import UTC, datetime, timedelta

import msgspec

NEAR_SECONDS = 400 * 24 * 3600  # Times further from the recording, such as a page's date, stay.
ISO_TIME = re.compile(r"\b\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d:\d\d)?")
UNIX_TIME = re.compile(r"\b\d{10}(?=\.\d)")


class Shift:
    """Adds the recording's age to the times in it, and leaves all else as it is."""

    def __init__(self, recorded_at):
        self.recorded_at = recorded_at
        self.seconds = int(time.time() - recorded_at)

    def text(self, text):
        return ISO_TIME.sub(self._iso_time, text)

    def message(self, text):
        return UNIX_TIME.sub(lambda match: str(self.number(int(match[0]))), text)

    def number(self, value, per_second=1):
        return value + self.seconds * per_second if self._is_near(value / per_second) else value

    def msgpack(self, data):
        return msgspec.msgpack.encode(self._value(msgspec.msgpack.decode(data)))

    def _value(self, value):
        match value:
            case list():
                return list(map(self._value, value))
            case dict():
                return {name: self._value(each) for name, each in value.items()}
            case float():
                return self.number(value)
            case datetime() if self._is_near(value.timestamp()):
                return value + timedelta(seconds=self.seconds)
        return value

    def _iso_time(self, match):
        moment = datetime.fromisoformat(match[0]).replace(tzinfo=UTC)
        if not self._is_near(moment.timestamp()):
            return match[0]
        moment += timedelta(seconds=self.seconds)
        return moment.strftime(f"%Y-%m-%d{match[1]}%H:%M:%S" if match[1] else "%Y-%m-%d")

    def _is_near(self, seconds):
        return abs(seconds - self.recorded_at) < NEAR_SECONDS
