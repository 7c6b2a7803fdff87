"""The fast path for several cards must answer as the view does, and leave all else to it."""

import json
import random
import socket

import pytest

from tests.support.sites import eventually, image, page

PATH = "/api/v1/previews"
JSON = "application/json"
THROUGH_DJANGO = f"{JSON}; via=django"  # The same to DRF, but the fast path does not know it.


def send(stack, body, content_type=JSON, **options):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return stack.request("POST", PATH, data=data, headers={"Content-Type": content_type}, **options)


def is_fast(response):
    return "X-Request-ID" not in response.headers


def answered_alike(stack, body, **options):
    """The usual answer, once it is shown to equal the view's."""
    usual, view = send(stack, body, **options), send(stack, body, THROUGH_DJANGO, **options)
    assert not is_fast(view)
    assert (usual.status_code, usual.content) == (view.status_code, view.content), body
    for header in ("Content-Type", "X-Content-Type-Options"):
        assert usual.headers.get(header) == view.headers.get(header)
    return usual


def cached(stack, site, path="/", **query):
    site.routes |= {path: page("Ünïcode \u2028 <b>", "/a.jpg"), "/a.jpg": image()}
    stack.card(site.url(path), **query)
    assert eventually(lambda: is_fast(send(stack, {"urls": [site.url(path)]} | query)))
    return site.url(path)


def test_cached_links_get_the_views_bytes_without_django(stack, site):
    first, second = cached(stack, site), cached(stack, site, "/2")
    german = cached(stack, site, "/de", lang="de")
    for body, cards in (
        ({"text": f"🙂 Seen {first}?"}, 1),
        ({"text": f"{second}, ({first}?utm_source=x) and {second}", "wait": 0}, 2),
        ({"text": f"`{first}` [a]({second})", "markup": "markdown", "fetch": False}, 1),
        ({"text": "No link."}, 0),
        ({"urls": [f" {german}#top"], "lang": "de-AT"}, 1),
        ({"urls": [first] * 21}, 20),
    ):
        response = answered_alike(stack, body)
        assert is_fast(response), body
        assert [each["card"]["status"] for each in response.json()["results"]] == ["ready"] * cards


def test_a_message_with_a_new_link_reaches_the_view_whole(stack, site):
    known, site.routes["/new"] = cached(stack, site), page("New")
    response = send(stack, {"text": f"{known} {site.url('/new')}", "wait": 15})
    assert not is_fast(response)
    assert [each["card"]["title"][:3] for each in response.json()["results"]] == ["Ünï", "New"]


def test_any_mix_of_fields_is_answered_as_by_the_view(embedded_stack, site):
    link, chance = cached(embedded_stack, site), random.Random(1)
    usual = {"wait": [0, 1.5], "lang": ["", " "], "markup": ["markdown"], "fetch": [True, False]}
    odd = {
        "text": [None, 5, "\0", f"{link}\ud800", "a. " * 30, "x" * 2000],
        "urls": [None, link, [link, 5], [link, "ftp://a"], [""], [f"{link}\0"]],
        "wait": [-1, 16, "2", True, None],
        "lang": ["1", "en;\0", None],
        "markup": ["html", ""],
        "fetch": ["no", 0, None],
        "include": ["raw", "x"],
        "size": ["huge"],
        "ref": ["", None],
    }
    for name, value in [(name, value) for name, values in odd.items() for value in values]:
        body = {field: chance.choice(usual[field]) for field in chance.sample(list(usual), 2)}
        body |= chance.choice([{"text": link}, {"urls": [link]}])
        assert is_fast(answered_alike(embedded_stack, body))
        body.pop({"text": "urls", "urls": "text"}.get(name), None)
        answered_alike(embedded_stack, body | {"fetch": False, name: value})
    both = b'{"text": "", "urls": []}'
    for body in (both, b"{}", b"[]", b"{", b'{"text": "\xff"}', b'\xef\xbb\xbf{"urls": []}'):
        assert not is_fast(answered_alike(embedded_stack, body))


def test_keys_scopes_and_takedowns_hold(embedded_stack, site):
    body = {"urls": [cached(embedded_stack, site)]}
    links_only = embedded_stack.create_key("links only", "--scopes", "links")
    for key, status in (("", 401), ("lc_unknown", 401), (links_only, 403)):
        assert send(embedded_stack, body, key=key).status_code == status

    embedded_stack.post("/api/v1/takedowns", {"url": site.url(), "note": "x"}).raise_for_status()

    response = answered_alike(embedded_stack, body)
    assert is_fast(response)
    assert response.json()["results"][0]["card"]["status"] == "removed"


@pytest.mark.parametrize("is_known", [True, False])
def test_a_body_may_arrive_in_parts(embedded_stack, site, is_known):
    link = cached(embedded_stack, site) if is_known else site.url()
    body = json.dumps({"urls": [link], "fetch": False}).encode()
    head = (
        f"POST {PATH} HTTP/1.1\r\nHost: 127.0.0.1\r\nX-API-Key: {embedded_stack.key}\r\n"
        f"Content-Type: {JSON}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", embedded_stack.ports[0]), timeout=30) as client:
        client.sendall(head.encode() + body[:9])
        embedded_stack.get("/healthz")  # By its answer, the server has the first part.
        client.sendall(body[9:])
        assert send(embedded_stack, body).content in client.makefile("rb").read()
