"""Validates a link's rules and split, and gives them in the form that is stored and shown."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from fetcher.urls import InvalidURL
from shortlinks.errors import InvalidLink

MAX_RULES = 50
MAX_VARIANTS = 20
MAX_VALUES = 250
MAX_WEIGHT = 1_000_000
YEARS = range(1970, 9000)
DEVICES = ("ios", "android", "mobile", "desktop")

Entry = dict[str, Any]
TargetCheck = Callable[[str], str]  # Gives the target as it is stored, or raises `InvalidURL`.


def rules_of(given: object, check: TargetCheck) -> list[Entry]:
    def rule(entry: Entry) -> Entry:
        return {"if": _conditions(entry.get("if")), "url": _target(entry, check)}

    return _each(given, "rules", "Rule", MAX_RULES, ("if", "url"), rule)


def split_of(given: object, check: TargetCheck) -> list[Entry]:
    def variant(entry: Entry) -> Entry:
        return {"url": _target(entry, check), "weight": _weight(entry.get("weight", 1))}

    variants = _each(given, "split", "Variant", MAX_VARIANTS, ("url", "weight"), variant)
    if variants and not any(each["weight"] for each in variants):
        raise InvalidLink("split", "At least one variant needs a weight above 0.")
    if len({each["url"] for each in variants}) < len(variants):
        raise InvalidLink("split", "Two variants have the same URL.")
    return variants


def _each(
    given: object,
    field: str,
    noun: str,
    most: int,
    keys: tuple[str, str],
    read: Callable[[Entry], Entry],
) -> list[Entry]:
    """Read each entry of a list. An error names the entry, counting from 1."""
    if given is None:
        return []
    if not isinstance(given, list) or len(given) > most:
        raise InvalidLink(field, f"Give a list of at most {most} {noun.lower()}s.")
    entries = []
    for number, entry in enumerate(given, start=1):
        try:
            if not isinstance(entry, dict) or not entry.keys() <= set(keys):
                raise ValueError(f'It must hold "{keys[0]}" and "{keys[1]}", and nothing else.')
            entries.append(read(entry))
        except InvalidURL as error:
            raise InvalidLink(field, f"{noun} {number}: {error}", "invalid_url") from None
        except ValueError as error:
            raise InvalidLink(field, f"{noun} {number}: {error}") from None
    return entries


def _target(entry: Entry, check: TargetCheck) -> str:
    if not isinstance(url := entry.get("url"), str):
        raise InvalidURL("The URL is missing.")
    return check(url)


def _weight(given: object) -> float:
    if (
        isinstance(given, bool)
        or not isinstance(given, int | float)
        or not 0 <= given <= MAX_WEIGHT
    ):
        raise ValueError(f"A weight is a number from 0 to {MAX_WEIGHT:,}.")
    return int(given) if given == int(given) else given


def _conditions(given: object) -> Entry:
    given = given if isinstance(given, dict) else {}
    known = ", ".join(CONDITIONS)
    if unknown := sorted(given.keys() - CONDITIONS.keys()):
        raise ValueError(f"{unknown[0][:40]!r} is no condition. Use: {known}.")
    stated = [name for name in CONDITIONS if given.get(name) not in (None, "", [])]
    conditions: Entry = {name: CONDITIONS[name](given[name]) for name in stated}
    if not conditions:
        raise ValueError(f"It needs a condition. Use: {known}.")
    span = [datetime.fromisoformat(conditions[n]) for n in ("after", "before") if n in conditions]
    if len(span) == 2 and span[0] >= span[1]:
        raise ValueError('"after" must be earlier than "before".')
    return conditions


def _values(given: object, pattern: str, expected: str) -> list[str]:
    values: list[Any] = given if isinstance(given, list) else [given]
    if len(values) > MAX_VALUES:
        raise ValueError(f"A condition has at most {MAX_VALUES} values.")
    for value in values:
        if not (isinstance(value, str) and re.fullmatch(pattern, value.strip(), re.I | re.ASCII)):
            raise ValueError(f"{str(value)[:40]!r} is not {expected}.")
    return [value.strip() for value in values]


def _countries(given: object) -> list[str]:
    codes = (code.upper() for code in _values(given, "[a-z]{2}", "a country code such as DE"))
    return list(dict.fromkeys("GB" if code == "UK" else code for code in codes))  # As CDNs say.


def _devices(given: object) -> list[str]:
    names = _values(given, "|".join(DEVICES), f"one of {', '.join(DEVICES)}")
    return list(dict.fromkeys(name.lower() for name in names))


def _languages(given: object) -> list[str]:
    tags = _values(given, r"[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,3}", "a language such as de or pt-BR")
    return list(dict.fromkeys(tag.replace("_", "-") for tag in tags))


def _moment(given: object) -> str:
    """An ISO 8601 time in UTC. One that is given without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(str(given).strip())
    except ValueError:
        moment = None
    if moment is None or moment.year not in YEARS:
        raise ValueError(f"{str(given)[:40]!r} is not a time such as 2030-03-04T09:30:00Z.")
    moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return moment.isoformat().replace("+00:00", "Z")


CONDITIONS: dict[str, Callable[[object], object]] = {
    "country": _countries,
    "device": _devices,
    "language": _languages,
    "after": _moment,
    "before": _moment,
}
