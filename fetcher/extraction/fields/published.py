"""When the page was first published."""

from datetime import datetime

from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, json_ld, meta

RULES: tuple[Rule, ...] = (meta("article:published_time"), json_ld("datePublished"))


def published_at(page: Evidence) -> Found | None:
    return first_match(page, RULES, _moment)


def _moment(text: str) -> str | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.date()).isoformat()
