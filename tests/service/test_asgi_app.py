"""The front's lane and the DRF view must give the same answers."""

import threading

import pytest

from tests.support.sites import eventually, image, page

THROUGH_DJANGO = {"fetch": "true"}  # Changes nothing, but the lane does not know it.


def test_both_ways_give_the_same_answer(stack, site):
    gate = threading.Event()
    site.routes |= {"/ready": page("Ünïcode \u2028 <b>", "/a"), "/a": image()}
    site.routes["/pending"] = page() | {"gate": gate}
    for path, wait, status in (("/ready", 15, 200), ("/plain", 15, 200), ("/pending", 0, 202)):
        front = stack.preview(site.url(path), wait=wait)
        view = stack.preview(site.url(path), wait=wait, **THROUGH_DJANGO)
        assert ("X-Request-ID" in front.headers, "X-Request-ID" in view.headers) == (False, True)
        assert (front.status_code, front.content) == (view.status_code, view.content)
        assert front.status_code == status
        for header in ("Content-Type", "Retry-After", "X-Content-Type-Options"):
            assert front.headers.get(header) == view.headers.get(header)
    gate.set()


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("", "invalid_url"),
        ("url=", "invalid_url"),
        ("url=ftp://example.test", "invalid_url"),
        ("url=%ff%00", "invalid_url"),
        ("url=http://a.test/" + "a" * 9000, "invalid_url"),
        ("url=http://127.8.0.1:1/&wait=16", "invalid_request"),
        ("url=http://127.8.0.1:1/&wait=nan", "invalid_request"),
        ("url=http://127.8.0.1:1/&lang=%0d%0a1", "invalid_request"),
    ],
)
def test_bad_input_is_problem_json(embedded_stack, query, code):
    response = embedded_stack.get(f"/api/v1/preview?{query}")
    assert (response.status_code, response.json()["code"]) == (400, code)
    assert response.headers["Content-Type"] == "application/problem+json"


def test_a_new_key_works_at_once_and_a_revoked_one_soon_stops(stack, site):
    site.routes["/"] = page()
    key = stack.create_key("rotating")
    bearer = {"Authorization": f"Bearer {key}"}
    assert stack.preview(site.url(), key="", headers=bearer).status_code == 200
    stack.run("revoke_key", key)
    for base in stack.bases:
        assert eventually(lambda: stack.preview(site.url(), key=key, base=base).status_code == 401)  # noqa: B023


def test_a_body_over_a_megabyte_is_refused(embedded_stack):
    body = b'{"text": "%b"}' % (b"x" * 2**20)
    for data in (body, iter([body])):  # With a Content-Length, and chunked.
        response = embedded_stack.request("POST", "/api/v1/previews", data=data)
        assert (response.status_code, response.json()["code"]) == (413, "too_large")


def test_health_routes_and_the_admins_styles_need_no_key(stack):
    for path in ("/healthz", "/readyz", "/static/admin/css/base.css"):
        assert stack.get(path, key="").status_code == 200
    assert stack.get("/nowhere").json()["code"] == "not_found"


def test_an_icon_is_fetched_once_on_first_request(stack, site):
    site.routes["/"] = page(head='<link rel="icon" href="/i.png">')
    site.routes["/i.png"] = image(32, 32, "PNG")
    address = stack.card(site.url())["icon"]["url"]
    assert site.hits("/i.png") == 0
    assert [stack.get(address, key="").status_code for _ in range(2)] == [200, 200]
    assert site.hits("/i.png") == 1


def test_a_content_type_in_an_unknown_encoding_is_refused(embedded_stack):
    headers = {"Content-Type": "application/json; name*=unknown''%ff"}
    assert embedded_stack.post("/api/v1/previews", {"urls": []}, headers=headers).status_code == 415
