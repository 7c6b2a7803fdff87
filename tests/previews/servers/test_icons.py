"""Icons come from links, data: addresses and manifests, and a dead one gives way to the next."""

import base64
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.addresses import inline_image
from fetcher.extraction.fields import icons
from tests.support.asking import card_of
from tests.support.images import decode, make_image
from tests.support.sites import Listener, image, page, redirect

PNG = "data:image/png;base64," + base64.b64encode(make_image(40, 40, "PNG")).decode()
SVG = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><circle r='8' fill='%23f00'/></svg>"
)
MANIFEST = '<link rel="manifest" href="/app/manifest.json">'


def links(*addresses):
    return "".join(f'<link rel="icon" href="{address}">' for address in addresses)


def manifest(*entries):
    return {"body": json.dumps({"icons": entries})}


def width_of_icon(api, url):
    response = api.get(card_of(api, url)["icon"]["url"])
    return decode(response.content).width if response.status_code == 200 else None


@pytest.mark.parametrize(
    ("address", "width"),
    [
        (PNG, 40),
        (f" {PNG[:60]}\n{PNG[60:].rstrip('=')}", 40),
        (f"data:image/svg+xml;utf8,{SVG}", 128),
        ("/mark.svg", 128),
        ("data:,", 16),
        ("data:image/png;base64,A", 16),
        (PNG + "A" * 70_000, 16),
    ],
    ids=["png", "untidy", "inline svg", "svg", "empty", "broken", "too long"],
)
def test_inline_and_svg_icons(api, site, address, width):
    site.routes |= {
        "/": page(head=links(address)),
        "/mark.svg": {"body": SVG.replace("%23", "#")},
        "/favicon.ico": image(16, 16, "ICO"),
    }
    assert width_of_icon(api, site.url()) == width


def test_dead_icons_give_way_in_order_and_each_is_asked_once(stack, site, make_site):
    site.routes |= {
        "/": page(head=links("/gone", "/html", "/moved") + MANIFEST),
        "/html": page(),
        "/moved": redirect(make_site().url()),
        "/app/manifest.json": manifest({"src": make_site({"/": image(48, 48)}).url()}),
    }
    address = stack.card(site.url())["icon"]["url"]
    assert [decode(stack.get(address).content).width for _ in range(2)] == [48, 48]
    asked = [request.path for request in site.requests]
    assert asked == ["/", "/gone", "/html", "/moved", "/app/manifest.json"]


def test_a_page_does_not_choose_anothers_fallback(api, site, make_site):
    other = make_site({"/": page(head=links(site.url("/gone"), PNG))})
    site.routes["/"] = page(head=links("/gone"))
    assert (width_of_icon(api, other.url()), width_of_icon(api, site.url())) == (40, None)


def test_a_manifest_gives_its_best_icon_that_works(api, site):
    site.routes |= {
        "/": page(head=MANIFEST),
        "/app/manifest.json": manifest(
            {"src": "mask.png", "sizes": "192x192", "purpose": "maskable"},
            {"src": "48.png", "sizes": "48x48"},
            {"src": "gone.png", "sizes": "192x192"},
            {"src": 7},
            "junk",
        ),
        "/app/48.png": image(48, 48),
        "/app/mask.png": image(99, 99),
    }
    card = card_of(api, site.url(), include="raw")
    assert card["sources"]["icon"] == "link:manifest"
    assert width_of_icon(api, site.url()) == 48
    assert site.hits("/app/gone.png") == 1


@pytest.mark.parametrize("route", [{"status": 404}, page(), manifest(), {"endless": True}])
def test_a_useless_manifest_leaves_the_favicon(api, site, route):
    site.routes |= {"/": page(head=MANIFEST), "/favicon.ico": image(16, 16, "ICO"), "*": route}
    assert width_of_icon(api, site.url()) == 16


@pytest.mark.usefixtures("_each_way_out")
def test_manifests_and_their_icons_are_under_the_guard(api, site):
    with Listener() as private:
        site.routes |= {"/hop": redirect(private.url()), "/names": manifest({"src": private.url()})}
        for number, address in enumerate([private.url(), "/hop", "/names"]):
            site.routes[f"/{number}"] = page(head=f'<link rel="manifest" href="{address}">')
            assert width_of_icon(api, site.url(f"/{number}")) is None
    assert private.connections == 0


VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=9),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["icons", "src", "sizes", "purpose"]), inner)
    ),
    max_leaves=8,
)


@given(VALUES)
def test_any_manifest_gives_only_web_addresses(value):
    for body in (value, {"icons": [value]}):
        found = icons.in_manifest(json.dumps(body).encode(), "https://a.test/")
        assert all(address.startswith("http") for address in found)


@given(st.text(st.characters(exclude_characters="%", codec="utf-8")))
def test_a_data_address_keeps_its_content_and_is_cleaned_only_once(text):
    address = inline_image(f"data:image/svg+xml,<{text}>")
    assert inline_image(address) == address
    assert icons.inline_bytes(address) == f"<{text}>".encode()
