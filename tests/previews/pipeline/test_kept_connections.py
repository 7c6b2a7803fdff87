"""The steps of one card share a connection."""

import json

from fetcher.egress import connections
from tests.support.sites import image, page, redirect

OEMBED = '<link rel="alternate" type="application/json+oembed" href="/oembed">'


def test_a_redirect_a_page_its_oembed_and_its_image_need_one_handshake(api, make_site, monkeypatch):
    monkeypatch.setattr(connections, "pool", connections.Pool())
    for limit in ("IDLE_SECONDS", "MAX_AGE_SECONDS"):  # A busy machine pauses for longer.
        monkeypatch.setattr(connections, limit, 60)
    routes = {
        "/": redirect("/mill"),
        "/mill": page("The mill", "/wheel.jpg", head=OEMBED, type="video.other"),
        "/oembed": {"body": json.dumps({"type": "link", "version": "1.0", "author_name": "Mill"})},
        "/wheel.jpg": image(400, 300),
    }
    site = make_site(
        {path: route | {"keep_alive": True} for path, route in routes.items()}, tls=True
    )
    card = api.get("/api/v1/preview", {"url": site.url(), "wait": 15}).json()
    assert (card["title"], card["image"]["width"]) == ("The mill", 400)
    assert ([each.path for each in site.requests], site.connections) == (list(routes), 1)
