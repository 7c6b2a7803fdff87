"""Stored images through the running service, whose fast path answers without the table."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from tests.support.images import decode
from tests.support.sites import eventually, image, page

THROUGH_DJANGO = {"unknown": "parameter"}


def address_of(stack, url):
    return urlsplit(stack.card(url)["image"]["url"]).path


@pytest.fixture
def path(stack, site):
    site.routes |= {"/a": image(1000, 500), "*": page(image="/a")}
    return address_of(stack, site.url("/1"))


def statuses(stack, path, **options):
    return {stack.get(path, base=base, key="", **options).status_code for base in stack.bases}


def take_down(stack, url):
    assert stack.post("/api/v1/takedowns", {"url": url, "note": "A test"}).ok


def file_of(stack, path):
    return next(stack.folder.glob(f"images/*/*/{path.rpartition('/')[2]}"))


def test_the_fast_path_and_the_view_answer_alike(stack, path):
    def seen(method, path, query, headers):
        headers = headers | {"X-Request-ID": "same"}
        response = stack.request(method, path, params=query, headers=headers)
        del response.headers["Date"]
        return response.status_code, dict(response.headers), response.content

    etag = stack.get(path).headers["ETag"]
    conditions = {"": 200, '"other"': 200, "bro\xffken": 200}
    conditions |= {etag: 304, f'"other", W/{etag}': 304, "*": 304}
    for address, query in ((path, {}), (path.replace(".webp", ".jpg"), {"w": 320})):
        for method in ("GET", "HEAD"):
            for tags, status in conditions.items():
                headers = {"If-None-Match": tags, "Origin": "https://chat.example"}
                by_view = seen(method, address, query | THROUGH_DJANGO, headers)
                assert seen(method, address, query, headers) == by_view
                assert by_view[0] == status
    assert stack.get(path, headers={"Host": "no host"}).status_code == 400
    assert stack.get(path, headers={"If-Match": '"other"'}).status_code == 412


def test_a_304_needs_no_file(stack, site, path):
    file_of(stack, path).unlink()
    headers = {"If-None-Match": f'"{path[-17:-5]}"'}
    for query in ({}, THROUGH_DJANGO):
        assert statuses(stack, path, params=query, headers=headers) == {304}
    assert site.hits("/a") == 1
    assert (statuses(stack, path), site.hits("/a")) == ({200}, 2)


def test_an_image_is_served_until_its_last_page_is_taken_down(stack, site, path):
    assert address_of(stack, site.url("/2")) == path
    assert statuses(stack, path) == {200}
    take_down(stack, site.url("/2"))
    assert eventually(lambda: stack.card(site.url("/2"))["status"] == "removed")
    assert statuses(stack, path) == {200}
    take_down(stack, site.url("/1"))
    assert eventually(lambda: statuses(stack, path) == {410})
    assert statuses(stack, path, headers={"If-None-Match": "*"}) == {410}


def test_an_erasure_by_another_process_reaches_an_image_in_memory(stack, site, path):
    assert statuses(stack, path) == {200}
    stack.run("erase", site.url("/1"))
    assert eventually(lambda: statuses(stack, path) == {404})


def test_an_outdated_address_in_memory_redirects(stack, site, path):
    assert statuses(stack, path) == {200}
    site.routes["/a"] = image(700, 700)
    assert stack.post("/api/v1/preview/refresh", {"url": site.url("/1"), "wait": 15}).ok
    assert eventually(lambda: statuses(stack, path) == {302})
    assert decode(stack.get(path, allow_redirects=True).content).size == (700, 700)


def test_a_variant_is_made_once_by_all_processes(stack, path):
    def ask(base):
        response = stack.get(path, params={"w": 640}, base=base)
        # Each write replaces the file, which gives it a new time.
        return response.content, file_of(stack, path.replace(".", "-640.")).stat().st_mtime_ns

    with ThreadPoolExecutor(24) as pool:
        [(data, _)] = set(pool.map(ask, stack.bases * 12))
    assert decode(data).size == (640, 320)
