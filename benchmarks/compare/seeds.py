"""The addresses of seeded cards. Their hosts exist nowhere, and are never fetched."""

from typing import NamedTuple

LARGE_SITE = "www.paper.example"
SITE_PATTERN = "https://www.paper%"


class Seed(NamedTuple):
    """Stands in for an article: a copy of the model's card under another address."""

    url: str
    title: str
    has_photo: bool = True


def host_of(number):
    """A tenth of the cards are of one site, and each other site has eighteen."""
    return f"www.paper{number // 20}.example" if number % 10 else LARGE_SITE


def code_of(number):
    return f"b{number:06}"


def url_of(number):
    return f"https://{host_of(number)}/news/2021/10/the-old-mill-turns-again-{number}"
