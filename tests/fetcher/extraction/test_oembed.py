import json
from urllib.parse import parse_qs, urlsplit

import pytest

from fetcher.extraction import oembed_address, with_oembed
from fetcher.extraction.page import Embed
from fetcher.failures import Failure
from tests.support.markup import meta

CLIP = "https://clips.example/41"
ENDPOINT = "https://clips.example/oembed"
VIDEO = {
    "type": "video",
    "title": "Otters at dusk",
    "author_name": "Odile",
    "thumbnail_url": "/otters.jpg",
    "width": "100%",
    "height": 360,
    "html": '<iframe src="https://play.example/41?a=1&amp;b=2" onload="steal()"></iframe>',
}


@pytest.fixture
def merge(parser):
    def merge(reading, answer, url=CLIP):
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        return with_oembed(reading, body, url, ENDPOINT, parser)

    return merge


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://m.youtube.com/watch?v=abc&t=1", "www.youtube.com"),
        ("https://youtu.be/abc", "www.youtube.com"),
        ("https://vimeo.com/41", "vimeo.com"),
        ("https://twitter.com/odile/status/41", "publish.x.com"),
        ("https://old.reddit.com/r/otters/comments/a1/dusk/", "www.reddit.com"),
        ("https://www.tiktok.com/@odile/video/41", "www.tiktok.com"),
        ("https://open.spotify.com/track/41", "open.spotify.com"),
        ("https://www.flickr.com/photos/odile/41", "www.flickr.com"),
    ],
)
def test_known_providers_are_asked_when_the_page_failed(url, host):
    address = urlsplit(oembed_address(url, None))
    assert (address.hostname, parse_qs(address.query)["url"]) == (host, [url])


@pytest.mark.parametrize(
    "url",
    [
        CLIP,
        "https://www.youtube.com/",
        "https://youtube.com.other.example/watch?v=abc",
        "https://other.example/.youtube.com/watch?v=abc",
        "https://www.instagram.com/p/abc",
        "https://vimeo.com/" + "/" * 8000,
    ],
)
def test_other_links_have_no_endpoint(url):
    assert oembed_address(url, None) is None


@pytest.mark.parametrize(
    ("href", "html", "is_asked"),
    [
        ("/oembed", "<title>Otters</title>", True),
        ("/wp-json/oembed/1.0/embed", "", True),
        ("/wp-json/oembed/1.0/embed", "<title>Otters</title>", False),
        (
            "/oembed",
            "<title>Otters</title><img src=/a.jpg>" + meta("twitter:player", ENDPOINT),
            False,
        ),
    ],
)
def test_an_announced_endpoint_is_asked_only_if_it_could_add_something(read, href, html, is_asked):
    reading = read(f"<link rel=alternate type=application/json+oembed href={href}>{html}", CLIP)
    assert oembed_address(CLIP, reading) == (f"https://clips.example{href}" if is_asked else None)


def test_the_answer_fills_the_gaps_of_the_page(read, merge):
    page = merge(read(meta("og:title", "Own title")), VIDEO).page
    assert (page.title, page.author, page.kind) == ("Own title", "Odile", "video")
    assert page.embed == Embed("https://play.example/41?a=1&b=2", None, 360)
    assert page.images[0].url == "https://clips.example/otters.jpg"
    assert (page.sources["title"], page.sources["image"]) == ("og:title", "oembed")
    assert page.layers["oembed"] == VIDEO


def test_the_answer_replaces_a_wall(read, merge):
    reading = merge(read("<title>Just a moment...</title>" + meta("description", "Wait")), VIDEO)
    assert (reading.failure, reading.page.title, reading.page.description) == (
        None,
        "Otters at dusk",
        None,
    )


def test_the_answer_replaces_the_title_of_a_shell(read, merge):
    shell = read("<title>Watch things</title><script src=/app.js></script>")
    assert merge(shell, VIDEO).page.title == "Otters at dusk"


def test_a_post_without_a_title_gives_its_text(merge):
    html = (
        "<blockquote><p>Otters<br>at <a>#dusk</a></p>&mdash; Odile</blockquote><script>x</script>"
    )
    page = merge(None, {"html": html}, "https://x.com/odile/status/41").page
    assert (page.title, page.site_name, page.embed) == ("Otters at #dusk", "X", None)


def test_a_known_site_without_a_frame_gets_its_player(merge):
    page = merge(
        None, VIDEO | {"html": "<blockquote>"}, "https://www.tiktok.com/@odile/video/41"
    ).page
    assert page.embed.url == "https://www.tiktok.com/player/v1/41"


@pytest.mark.parametrize("src", ["javascript:steal()", "http://play.example/", "data:text/html,x"])
def test_an_unsafe_player_is_dropped(merge, src):
    assert merge(None, VIDEO | {"html": f'<iframe src="{src}">'}).page.embed is None


@pytest.mark.parametrize(
    "answer", [b"", b"<html>", b"[]", b"[" * 5000, {"title": 5, "error": "no"}]
)
def test_a_useless_answer_only_adds_a_warning(read, merge, answer):
    reading = merge(read("<title>Just a moment...</title>"), answer)
    assert reading.failure == Failure.BOT_WALL
    assert "oEmbed" in reading.page.warnings[-1]
    assert merge(None, answer) is None
