import io

from PIL import Image

from tests.support.load import preview_at_once
from tests.support.routes import MEGABYTE, compress
from tests.support.sites import eventually, image, page, redirect


def pixel_bomb():
    encoded = io.BytesIO()
    Image.new("1", (12_000, 12_000)).save(encoded, "PNG")
    return {"headers": {"Content-Type": "image/png"}, "body": encoded.getvalue()}


def test_hostile_answers_end_at_their_limits_while_other_cards_keep_coming(stack, make_site):
    tagged = page("Early tags")
    # Packed beforehand: on a busy machine that takes longer than a fetch may.
    packed = compress(tagged["body"].encode(), "gzip", spaces=256 * MEGABYTE)
    bomb = {"headers": tagged["headers"] | {"Content-Encoding": "gzip"}, "body": packed}
    drip = {"drip": 0.3, "drip_after": len(tagged["body"])}
    hostile = {
        "dripping headers": {"/": tagged | {"drip_headers": 0.5}},
        "dripping body": {"/": page("Early tags", body="x" * 999) | drip},
        "endless body": {"/": tagged | {"endless": True}},
        "compression bomb": {"/": bomb},
        "nested tags": {"/": page("Early tags", body="<div>" * 420_000)},
        "pixel bomb": {"/": page("Early tags", "/bomb.png"), "/bomb.png": pixel_bomb()},
        "endless image": {"/": page("Early tags", "/a.jpg"), "/a.jpg": image() | {"endless": True}},
        "redirect loop": {"/": redirect("/b"), "/b": redirect("/")},
        "endless redirects": {"*": lambda request: redirect(request.path + "x")},
        "redirect to a file": {"/": redirect("file:///etc/passwd")},
        "not http": {"/": {"raw": b"\x00\xffSSH-2.0\r\n\r\n"}},
    }  # fmt: skip
    sites = {name: make_site(routes, tls=True) for name, routes in hostile.items()}
    friendly, meanwhile = make_site({"*": page("Friendly")}), []

    def ask_a_friendly_site():
        meanwhile.extend(stack.card(friendly.url(f"/{n}"))["title"] for n in range(3))

    answers = preview_at_once(stack, [s.url() for s in sites.values()], then=ask_a_friendly_site)

    cards = {name: card for name, (_, card) in zip(sites, answers, strict=True)}
    assert {name: card["reason"] or card["title"] for name, card in cards.items()} == {
        "dripping headers": "timeout",
        "dripping body": "Early tags",
        "endless body": "Early tags",
        "compression bomb": "Early tags",
        "nested tags": "Early tags",
        "pixel bomb": "Early tags",
        "endless image": "Early tags",
        "redirect loop": "too_many_redirects",
        "endless redirects": "too_many_redirects",
        "redirect to a file": "bad_redirect",
        "not http": "connection",
    }
    assert not any(card["image"] for card in cards.values())
    assert meanwhile == ["Friendly"] * 3
    assert [len(sites[name].requests) for name in ("redirect loop", "endless redirects")] == [2, 6]
    assert eventually(lambda: not any(site.open_connections for site in sites.values()))
