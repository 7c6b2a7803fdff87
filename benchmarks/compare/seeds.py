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


def write_block_list(path, entries):
    """Hosts and URLs, each on a domain of its own, but one in a hundred on the seeded sites."""
    with path.open("w") as file:
        for number in range(entries):
            if number % 100 == 0:
                print(f"https://{host_of(number // 10 + 1)}/wp-content/{number}.exe", file=file)
            elif number % 2:
                print(f"0.0.0.0 secure.bank{number}.example", file=file)
            else:
                print(f"http://cdn.parcel{number}.example/track/pay.php?id={number}", file=file)
