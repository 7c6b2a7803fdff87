"""The sites that recorded cards come from.

A card's key is a hash of its URL, so the URLs cannot hold a port that differs between runs.
Nothing listens at these hosts: the service's egress proxy is a mock that answers for all of them.
"""

from tests.support.sites import Site, image, page, redirect

MILL, BANNED, QUEUED = (f"http://127.8.250.{number}" for number in (1, 2, 3))
PAGES = ("old", "private/notes", "removed", "restored", "overridden")

# Each link is recorded at another point of its way, with the requests that it has yet to cause.
IN_FLIGHT = {
    "image-to-save": [],
    "image-to-fetch": [".png"],
    "page-to-save": [".png"],
    **{f"page-to-fetch-{number}": ["", ".png"] for number in (1, 2)},
    **{f"waiting-for-slot-{number}": ["", ".png"] for number in (1, 2)},
}

SETTINGS = {
    "LINKCARD_PUBLIC_URL": "http://linkcard.test",
    "LINKCARD_SHORT_HOSTS": "go.test",
    # Leases outlast the tests, so healing cannot hide a queued message that was dropped.
    "LINKCARD_SLOT_SECONDS": "600",
}


def proxy():
    mill = page(
        "Die Mühle am Bach — 水車",
        "/mill.png",
        description="Flour, 'quotes' and a back\\slash.",
        site_name="The Mill",
        article_published_time="2020-03-04T09:30:00+01:00",
        head='<meta name="author" content="Mill Society"><link rel="icon" href="/icon.png">'
        '<link rel="alternate" type="application/rss+xml" href="/feed.xml">',
    )
    routes = {
        f"{MILL}/mill": mill,
        f"{MILL}/moved": redirect("/mill"),
        f"{MILL}/mill.png": image(400, 210, "PNG"),
        f"{MILL}/icon.png": image(64, 64, "PNG"),
        f"{MILL}/staff.png": image(300, 200, "PNG"),
        f"{MILL}/own.png": image(320, 200, "PNG"),
    }
    urls = [f"{MILL}/{name}" for name in PAGES] + [f"{QUEUED}/{name}" for name in IN_FLIGHT]
    for url in [*urls, f"{BANNED}/story"]:
        routes[url] = page(title_of(url), f"{url}.png")
        routes[f"{url}.png"] = image(240, 200, "PNG")
    return Site(routes)


def title_of(url):
    return f"About {url.rpartition('/')[2]}"
