"""Pictures that a browser shows give a card a sensible picture."""

import base64
import gzip

import pytest
from PIL import ExifTags, Image

from imaging import storage
from imaging.models import Image as Record
from tests.support.asking import card_of
from tests.support.images import decode, encode, make_image
from tests.support.sites import Listener, image, page, redirect

RED, WHITE = (pytest.approx(color, abs=12) for color in [(255, 0, 0), (255, 255, 255)])
SQUARE = '<rect width="100%" height="100%" fill="red"/>'


def svg(content=SQUARE, size='width="200" height="100"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink"'
    return f"<svg {spaces} {size}>{content}</svg>".encode()


@pytest.fixture
def shown(api, make_site):
    """The picture of a page whose image is these bytes, or None."""

    def picture(body, **route):
        site = make_site({"/": page(image="/a.svg"), "/a.svg": {"body": body, **route}})
        found = card_of(api, site.url())["image"]
        return found and decode(api.get(found["url"]).content).convert("RGB")

    return picture


def test_an_svg_is_drawn_at_its_size_within_a_cards(shown):
    for body, size in [
        (svg(), (200, 100)),
        (gzip.compress(svg()), (200, 100)),
        (svg().decode().encode("utf-16"), (200, 100)),
        (
            b'\n<?xml version="1.0"?><!-- Drawn -->' + svg(size='width="2in" height="72pt"'),
            (192, 96),
        ),
        (svg(size='viewBox="0 0 24 12" width="100%"'), (1200, 600)),
        (svg(size='width="900000" height="300000"'), (1200, 400)),
    ]:
        picture = shown(body)
        assert (picture.size, picture.getpixel((size[0] - 9, size[1] - 9))) == (size, RED)


def test_an_svg_keeps_its_text_its_own_references_and_its_embedded_bitmaps(shown):
    png = base64.b64encode(encode(Image.new("RGB", (9, 9), "red"))).decode()
    for content in [
        f'<defs><g id="a">{SQUARE}</g></defs><use x:href="#a"/>',
        f'<image width="99" height="99" href="data:image/png;base64,{png}"/>',
        '<text y="99" font-size="150" font-family="Unheard Of" fill="red">██</text>',
    ]:
        assert shown(svg(content)).getpixel((40, 50)) == RED


def test_an_svg_reaches_no_file_and_no_listener(shown, site, tmp_path):
    (tmp_path / "a.png").write_bytes(encode(Image.new("RGB", (200, 100), "red")))
    (tmp_path / "a.svg").write_bytes(svg(f'<g id="a">{SQUARE}</g>'))
    (tmp_path / "a.xml").write_text(SQUARE)
    files = [tmp_path / "a.png", tmp_path / "a.svg", (tmp_path / "a.png").as_uri()]
    with Listener() as private:
        for place in (*files, private.url(), site.url()):
            bitmap = f'<image width="200" height="100" href="{place}"/>'
            nested = f"data:image/svg+xml;base64,{base64.b64encode(svg(bitmap)).decode()}"
            content = f"""<rect width="200" height="100" fill="white"/>
                <style>@import url({place});</style><script href="{place}"/>
                {bitmap}{bitmap.replace("href", "x:href")}{bitmap.replace(str(place), nested)}
                <use href="{place}#a"/><filter id="f"><feImage href="{place}"/></filter>
                <rect width="200" height="100" filter="url(#f)"/>"""
            assert shown(svg(content)).getpixel((100, 50)) == WHITE
        for place in ((tmp_path / "a.xml").as_uri(), private.url()):
            entity = f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{place}">]>'.encode()
            assert shown(entity + svg("&a;")) is None
    assert (private.connections, site.connections) == (0, 0)


def test_an_empty_broken_or_swelling_svg_gives_no_picture(shown):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    swelling = f'<!DOCTYPE svg [<!ENTITY e0 "mill">{entities}]>'.encode() + svg("<g>&e9;</g>")
    for body in (svg(""), svg()[:-3], b"<html></html>", swelling):
        assert shown(body) is None


@pytest.mark.parametrize("body", [svg(), make_image(200, 100, "BMP")], ids=["svg", "bmp"])
def test_a_link_to_a_picture_without_a_type_is_its_own_picture(api, site, body):
    site.routes["/"] = {"body": body}
    card = card_of(api, site.url())
    assert (card["kind"], card["image"]["width"], len(site.requests)) == ("image", 200, 1)


def test_a_cut_jpeg_shows_the_rows_that_it_has(shown):
    red = Image.new("RGB", (800, 800), "red")
    whole, progressive = encode(red, "JPEG"), encode(red, "JPEG", progressive=True)
    assert shown(whole[:-2]).size == shown(progressive[:-20]).size == (800, 800)
    hung_up = shown(whole[:-300], headers={"Content-Length": len(whole)})
    for picture in (shown(whole[:-1000]), hung_up):
        assert 600 < picture.height < 800
        assert picture.getpixel((799, picture.height - 1)) == RED
    assert shown(whole[: len(whole) // 2]) is None


def test_a_long_strip_shows_its_top_or_its_middle(shown):
    tall = Image.new("RGB", (100, 9000), "blue")
    tall.paste("red", (0, 0, 100, 300))
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    for body in (encode(tall), encode(tall.rotate(90, expand=True), "JPEG", exif=turned)):
        picture = shown(body)
        assert (picture.size, picture.getpixel((50, 190))) == ((100, 200), RED)
    assert shown(make_image(9000, 100)).size == (400, 100)
    assert shown(make_image(2, 900)) is None


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_that_starts_blank_shows_a_later_frame(shown, format):
    blank, faint, scene = (Image.new("RGB", (90, 90), "white") for _ in range(3))
    faint.paste("pink", (0, 0, 45, 90))
    scene.paste("red", (0, 0, 45, 90))
    body = encode(blank, format, save_all=True, append_images=[faint, scene, blank])
    assert shown(body).getpixel((9, 9)) == RED


def test_lazily_loaded_pictures_are_found(api, site):
    site.routes["/hedge.jpg"], site.routes["/hedge.svg"] = image(90, 90), {"body": svg()}
    empty = "data:image/gif;base64,R0lGODlh"
    for number, body in enumerate(
        [
            '<picture><source srcset="/hedge.jpg"><img src="/blank.gif"></picture>',
            f'<picture><source data-srcset="/a 9w, /hedge.jpg 900w"><img src="{empty}"></picture>',
            f'<img srcset="{empty} 1w" data-lazy-srcset="/hedge.jpg 2x">',
            '<img src="/grey.png" data-lazy="/hedge.jpg">',
            '<amp-img src="/hedge.jpg"></amp-img>',
            '<img src="/arrow.svg"><img src="/hedge.svg" width="600">',
        ]
    ):
        site.routes[f"/{number}"] = page(body=body)
        card = card_of(api, site.url(f"/{number}"), include="raw")
        assert card["raw"]["image_source"].startswith(site.url("/hedge.")), body
    assert site.hits("/arrow.svg") == 0


def only_for(referer):
    return lambda request: (
        image(90, 90) if request.headers["Referer"] == referer else {"status": 403}
    )


def test_an_image_request_names_the_pages_origin_and_no_more(api, site, make_site):
    host = make_site({"*": only_for(site.url("/"))})
    mover = make_site({"/a": redirect(host.url("/a")), "/": redirect(site.url("/kiln?secret"))})
    site.routes["/kiln"] = page(
        image=mover.url("/a"), head=f"<link rel=icon href={host.url('/i')}>"
    )
    card = card_of(api, mover.url())
    assert api.get(card["icon"]["url"]).status_code == 200
    assert "Referer" not in site.requests[0].headers

    record = Record.objects.get(purpose="card")
    storage.delete(record.key, record.digest)
    assert api.get(card["image"]["url"]).status_code == 200
    assert host.hits("/a") == 2


def test_a_refusal_to_one_page_does_not_cost_another_its_image(api, site, make_site):
    site.routes |= {"/": page(image="/a"), "/a": only_for(site.url("/"))}
    assert card_of(api, make_site({"/": page(image=site.url("/a"))}).url())["image"] is None
    assert card_of(api, site.url())["image"]["width"] == 90


def test_a_host_that_refuses_other_sites_is_asked_without_a_referer(api, site, make_site):
    site.routes["/"] = page(image=make_site({"/": only_for(None)}).url())
    assert card_of(api, site.url())["image"]["width"] == 90
