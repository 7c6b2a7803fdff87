"""Reads a link's settings from a row. A cell that is wrong refuses the row.

Left out, a password, a limit or a rule would send visitors where the owner does not want them.
"""

from collections.abc import Callable
from datetime import datetime
from typing import Any, cast

from shortlinks.editing import passwords
from shortlinks.errors import InvalidLink
from shortlinks.transfer import cells
from shortlinks.validation import LinkInput

CARD = ("title", "description", "image_url")
FLAGS = ("pinned", "forward_query", "merge_query", "enabled")
DEVICES = ("ios", "android", "desktop")
SWITCHED_OFF = ("disabled", "blocked", "deactivated", "inactive", "expired")


def link_input(
    given: dict[str, str], moment: Callable[[str], datetime], *, has_piped_tags: bool
) -> LinkInput:
    """Raises `InvalidLink`. An empty cell clears its setting, but for flags and others' columns."""
    wishes: dict[str, Any] = {name: given[name] for name in ("url", "title") if name in given}
    if "tags" in given:
        wishes["tags"] = given["tags"].split("|" if has_piped_tags or "|" in given["tags"] else ",")
    parsers: dict[str, Callable[[str], object]] = {
        "starts_at": moment,
        "expires_at": moment,
        "max_visits": lambda text: cells.count(text) or None,
        "fallback_url": str,
        "rules": cells.json,
        "split": cells.json,
    }
    for name in filter(given.__contains__, parsers):
        is_empty = cells.is_nothing(given[name])
        wishes[name] = None if is_empty else cells.read(given, name, parsers[name])
    wishes |= {name: cells.read(given, name, cells.flag) for name in FLAGS if given.get(name)}
    if given.get("status", "").lower() in SWITCHED_OFF:
        wishes["enabled"] = False
    if card := {name: given[f"card_{name}"] for name in CARD if f"card_{name}" in given}:
        wishes["card"] = card
    return cast("LinkInput", wishes | _password(given) | _foreign_routing(given))


def _password(given: dict[str, str]) -> dict[str, str]:
    if given.get("password"):
        return {"password": given["password"]}
    if given.get("password_hash"):
        return {"password_hash": cells.read(given, "password_hash", passwords.checked_hash)}
    return {"password_hash": ""} if "password_hash" in given else {}


def _foreign_routing(given: dict[str, str]) -> dict[str, Any]:
    """Shlink's and Dub's targets by device, and Dub's by country and its test variants."""
    rules = [
        {"if": {"device": [device]}, "url": given[device]}
        for device in DEVICES
        if not cells.is_nothing(given.get(device, ""))
    ]
    by_country = _json(given, "geo", dict)
    rules += [{"if": {"country": [code]}, "url": url} for code, url in by_country.items()]
    split = [
        {"url": each.get("url"), "weight": each.get("percentage")}
        if isinstance(each, dict)
        else each
        for each in _json(given, "test_variants", list)
    ]
    return {name: found for name, found in (("rules", rules), ("split", split)) if found}


def _json(given: dict[str, str], column: str, kind: type) -> Any:
    found = (cells.read(given, column, cells.json) if column in given else None) or kind()
    if not isinstance(found, kind):
        raise InvalidLink(column, f"{column} {given[column][:60]!r} is not as Dub writes it.")
    return found
