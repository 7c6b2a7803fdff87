"""An entry stands in for the table, so each change to an image or its references has to end it."""

import asyncio
from datetime import timedelta

import pytest
from cachetools import LRUCache
from django.utils import timezone

from imaging import storage, sweep
from imaging.models import Image
from imaging.serving import image_cache, recent_files
from moderation import audit, targets
from previews import erasing
from tests.support.asking import card_of, refresh, settle
from tests.support.sites import image, page


@pytest.fixture
def address(api, site):
    site.routes |= {"/a": image(), "/favicon.ico": image(32, 32), "*": page(image="/a")}
    return card_of(api, site.url("/1"))["image"]["url"]


def take_down(api, url):
    assert api.post("/api/v1/takedowns", {"url": url, "note": "A test"}).status_code == 201


def test_neither_the_first_request_nor_a_variant_needs_a_query(
    api, site, address, django_assert_num_queries
):
    take_down(api, site.url("/other"))
    with django_assert_num_queries(0):
        assert [api.get(address, query).status_code for query in ({}, {"w": 320})] == [200, 200]


@pytest.mark.parametrize("ending", ["drops it", "redirects", "is erased"])
def test_a_page_vouches_only_while_it_uses_the_image(api, site, address, ending):
    assert card_of(api, site.url("/2"))["image"]["url"] == address
    take_down(api, site.url("/1"))
    assert api.get(address).status_code == 200
    if ending == "is erased":
        erasing.erase(targets.of_link(site.url("/2")), audit.shell_user())
    elif ending == "drops it":
        site.routes["/2"] = page()
        refresh(api, site.url("/2"))
    else:
        site.routes["/2"] = {"status": 302, "headers": {"Location": "/3"}}
        refresh(api, site.url("/2"))
        take_down(api, site.url("/3"))
    assert api.get(address).status_code == 410


def test_an_icon_is_cached_until_it_is_due_or_swept(api, site, address):
    icon = card_of(api, site.url("/1"))["icon"]["url"]
    assert api.get(icon).status_code == 200
    key = Image.objects.get(purpose="icon").key
    assert image_cache.cached(key)

    Image.objects.filter(key=key).update(sweep_after=timezone.now() - timedelta(seconds=1))
    sweep.sweep()
    assert image_cache.cached(key) is None
    assert (api.get(icon).status_code, site.hits("/favicon.ico")) == (200, 2)
    settle()


def test_files_in_memory_are_bounded_and_read_once(monkeypatch):
    reads = []
    monkeypatch.setattr(storage, "read", lambda key, *_: reads.append(key) or bytes(int(key)))
    monkeypatch.setattr(recent_files, "_kept", LRUCache(100, getsizeof=len))

    async def ask():
        for size in (60, 60, 500, 60, 50, 60):
            file = (str(size), "digest", storage.ORIGINAL)
            found = await asyncio.gather(*(recent_files.read(file) for _ in range(5)))
            assert found == [bytes(size)] * 5

    asyncio.run(ask())
    assert reads == ["60", "500", "50", "60"]
