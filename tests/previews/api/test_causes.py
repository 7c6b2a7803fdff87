"""The API names the cause of a failed refresh, of an error status and of a missing image."""

import pytest

from tests.support.asking import card_of, refresh
from tests.support.sites import image, page


def causes(card):
    return card["status"], card["reason"], card["refresh_failure"], card["http_status"]


def test_a_failed_refresh_is_named_on_the_last_good_card_until_one_succeeds(api, site):
    site.routes["/"] = page("Good")
    assert causes(card_of(api, site.url())) == ("ready", None, None, None)
    site.routes["/"] = {"status": 500}
    assert causes(refresh(api, site.url()).json()) == ("ready", None, "http_error", 500)
    assert card_of(api, site.url())["refresh_failure"] == "http_error"
    site.routes["/"] = page("Better")
    assert causes(refresh(api, site.url()).json()) == ("ready", None, None, None)


@pytest.mark.parametrize("status", [403, 404, 500])
def test_a_plain_card_has_the_sites_status(api, site, status):
    site.routes["/"] = {"status": status}
    assert causes(card_of(api, site.url())) == ("plain", "http_error", None, status)


def test_each_image_that_was_passed_over_is_named_with_its_cause(api, site):
    head = '<meta property="og:image" content="/broken"><meta property="og:image" content="/good">'
    broken = {"headers": {"Content-Type": "image/png"}, "body": b"\x89PNG\r\n\x1a\n cut"}
    site.routes |= {"/": page("Mill", "/gone", head=head), "/broken": broken, "/good": image()}
    raw = card_of(api, site.url(), include="raw")["raw"]
    assert raw["refused_images"] == [
        {"url": site.url("/gone"), "reason": "http_error", "http_status": 404},
        {"url": site.url("/broken"), "reason": "unreadable", "http_status": None},
    ]
    assert raw["image_source"] == site.url("/good")
