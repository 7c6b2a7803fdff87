"""The limits of a fetch's time, redirects and size are the operator's to set."""

import os
import subprocess
import sys
import threading

import pytest

from fetcher.extraction import markup
from fetcher.jobs import messages
from fetcher.proxy.session import Limits
from previews.models import Card
from tests.support.asking import card_of
from tests.support.images import make_image
from tests.support.processes import ROOT
from tests.support.sites import page, redirect


@pytest.mark.parametrize("most", [0, messages.REDIRECTS_BOUND])
def test_redirects_across_sites(api, make_site, settings, most):
    settings.LINKCARD_MAX_REDIRECTS = most
    sites = [make_site({"/0": page("End")}), make_site()]
    for hop in range(1, most + 2):
        sites[hop % 2].routes[f"/{hop}"] = redirect(sites[1 - hop % 2].url(f"/{hop - 1}"))
    assert card_of(api, sites[0].url(f"/{most}"))["title"] == "End"
    assert card_of(api, sites[1].url(f"/{most + 1}"))["reason"] == "too_many_redirects"


def test_a_longer_time_lasts_across_sites(api, site, make_site, settings):
    settings.LINKCARD_FETCH_SECONDS = messages.SECONDS_BOUND
    site.routes["/"] = redirect(make_site({"/": page("Slow") | {"delay": 5.2}}).url())
    assert card_of(api, site.url())["title"] == "Slow"


def test_a_shorter_time_ends_the_fetch(api, site, settings):
    settings.LINKCARD_FETCH_SECONDS = 1
    site.routes["/"] = page() | {"gate": threading.Event()}
    assert card_of(api, site.url())["reason"] == "timeout"
    assert Card.objects.get().fetch_seconds == 1


@pytest.mark.parametrize(("limit", "title"), [(2**21, None), (2**22, "Late")])
def test_the_size_of_a_page(api, site, settings, limit, title):
    settings.LINKCARD_MAX_PAGE_BYTES = limit
    late = '<title>Early</title><script>{pad}</script><meta name="description" content="Late">'
    site.routes["/"] = page() | {"body": late, "pad": 3 * 2**20}
    assert card_of(api, site.url())["description"] == title


@pytest.mark.parametrize(("limit", "has_image"), [(5 * 2**20, False), (2**23, True)])
def test_the_size_of_an_image(api, site, settings, limit, has_image):
    settings.LINKCARD_MAX_IMAGE_BYTES = limit
    site.routes |= {"/": page(image="/a"), "/a": {"body": make_image(90, 90) + bytes(6 * 2**20)}}
    assert bool(card_of(api, site.url())["image"]) == has_image


def test_the_proxy_allows_more_than_a_fetch_may_take(settings):
    assert Limits.configured(Limits.connections) == Limits()
    settings.LINKCARD_FETCH_SECONDS, settings.LINKCARD_MAX_IMAGE_BYTES = 30, 2**26
    limits = Limits.configured(1)
    assert min(limits.seconds, limits.drain_seconds) > 30
    assert limits.bytes_down > 2**26 * 17 / 16 + 2**18


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"FETCH_SECONDS": messages.SECONDS_BOUND}, "slot 180"),
        ({"FETCH_SECONDS": 20, "SLOT_SECONDS": 30}, "SLOT_SECONDS must be a whole number from 40"),
        ({"FETCH_SECONDS": "5s"}, f"from 1 to {messages.SECONDS_BOUND},"),
        ({"MAX_REDIRECTS": 99}, f"from 0 to {messages.REDIRECTS_BOUND},"),
        ({"MAX_PAGE_BYTES": 2}, f"to {markup.MAX_BYTES},"),
    ],
)
def test_the_settings_agree_with_the_slots_and_the_bounds(tmp_path, given, expected):
    env = {
        f"LINKCARD_{name}": str(value) for name, value in (given | {"DATA_DIR": tmp_path}).items()
    }
    script = "from settings import trusted; print('slot', trusted.LINKCARD_SLOT_SECONDS)"
    ran = subprocess.run(
        [sys.executable, "-c", script],
        cwd=ROOT,
        env=os.environ | env,
        capture_output=True,
        text=True,
    )
    assert expected in ran.stdout + ran.stderr
