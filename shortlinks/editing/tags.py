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
    """The tags on the account's most recent links, in alphabetical order.

    Filters ignore case, so a tag is listed once, as the newest link spells it.
    """
    recent = ShortLink.objects.filter(account=account).order_by("-id")[:RECENT_LINKS]
    texts = dict.fromkeys(recent.values_list("tag_text", flat=True))
    spellings = {tag.casefold(): tag for text in reversed(texts) for tag in split_tags(text)}
    return sorted(spellings.values(), key=str.casefold)


def _quoted(tag: str) -> str:
    return '"{}"'.format(tag.replace('"', '""')) if "," in tag or tag.startswith('"') else tag
