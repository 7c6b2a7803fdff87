"""Tags as people type them: separated by commas, and in quotes where one holds a comma."""

import csv
from collections.abc import Iterable

from moderation.models import Account
from shortlinks.models import ShortLink, split_tags

RECENT_LINKS = 5000


def parse(text: str) -> list[str]:
    [cells] = csv.reader([" ".join(text.split())], skipinitialspace=True)
    return [cell.strip() for cell in cells if cell.strip()]


def as_text(tags: Iterable[str]) -> str:
    return ", ".join(map(_quoted, tags))


def of_account(account: Account) -> list[str]:
    """The tags on the account's most recent links, in alphabetical order."""
    recent = ShortLink.objects.filter(account=account).order_by("-id")[:RECENT_LINKS]
    texts = set(recent.values_list("tag_text", flat=True))
    return sorted({tag for text in texts for tag in split_tags(text)}, key=str.casefold)


def _quoted(tag: str) -> str:
    return '"{}"'.format(tag.replace('"', '""')) if "," in tag or tag.startswith('"') else tag
