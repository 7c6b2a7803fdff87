import io
from datetime import timedelta

import pytest
from django.utils import timezone
from PIL import Image as Picture

from backends import current
from backends.outages import Unavailable
from imaging import saving, storage, sweep
from imaging.models import Image
from previews.upkeep import sweep as card_sweeping
from tests.support.asking import age_cards, card_of, refresh, settle
from tests.support.sites import eventually, image, page


@pytest.fixture
def address(api, site):
    site.routes |= {"/a": image(2000, 1000), "*": page(image="/a")}
    return card_of(api, site.url())["image"]["url"]


def opened(response):
    picture = Picture.open(io.BytesIO(response.content))
    return response["Content-Type"], picture.format, picture.size


def make_sweep_due():
    Image.objects.update(sweep_after=timezone.now() - timedelta(seconds=1))


def test_formats_sizes_and_cache_headers(api, address):
    original = api.get(address)
    assert opened(original) == ("image/webp", "WEBP", (1200, 600))
    assert original["Cache-Control"] == "public, max-age=31536000, immutable"
    assert api.get(address, headers={"If-None-Match": original["ETag"]}).status_code == 304
    jpeg = address.replace(".webp", ".jpg")
    assert opened(api.get(jpeg, {"w": 320})) == ("image/jpeg", "JPEG", (320, 160))
    assert opened(api.get(address, {"w": 640}))[2] == (640, 320)
    assert api.get(address, {"w": 321}).json()["code"] == "invalid_request"


def test_only_what_a_card_named_is_served(api):
    assert api.get(f"/images/{'0' * 32}.webp").status_code == 404


def test_cards_share_one_fetch_of_an_image(api, site, address):
    assert card_of(api, site.url("/other"))["image"]["url"] == address
    assert site.hits("/a") == 1


def test_broken_and_tiny_candidates_fall_through(api, site):
    more = "".join(f'<meta property="og:image" content="/{name}">' for name in ("tiny", "good"))
    site.routes |= {"/": page(image="/broken", head=more), "/broken": {"body": "GIF89a"}}
    site.routes |= {"/tiny": image(8, 8), "/good": image()}
    assert card_of(api, site.url(), include="raw")["raw"]["image_source"] == site.url("/good")


def test_an_outdated_version_redirects(api, site, address):
    site.routes["/a"] = image(700, 700)
    assert refresh(api, site.url()).json()["image"]["url"] != address
    assert opened(api.get(address.replace(".webp", ".jpg"), {"w": 320}, follow=True))[1:] == (
        "JPEG",
        (320, 320),
    )


def test_an_address_given_out_before_the_sweep_still_works(api, site, address):
    make_sweep_due()
    sweep.sweep()
    assert Image.objects.get(purpose="card").is_stored  # A card still names it.

    age_cards(days=8)
    card_sweeping.sweep()
    make_sweep_due()
    sweep.sweep()
    record = Image.objects.get(purpose="card")
    assert storage.read(record.key, record.digest) is None
    assert [api.get(address).status_code for _ in range(2)] == [200, 200]
    assert site.hits("/a") == 2

    for _ in ("copy", "record"):
        make_sweep_due()
        sweep.sweep()
    assert (api.get(address).status_code, Image.objects.count()) == (404, 0)


def test_a_lost_file_is_fetched_again(api, site, address):
    record = Image.objects.get(purpose="card")
    storage.delete(record.key, record.digest)
    assert api.get(address).status_code == 200


def test_with_storage_down_the_text_comes_first_and_the_image_later(api, site, monkeypatch):
    def refuse(*arguments):
        raise Unavailable("The image storage is down.")

    site.routes |= {"/": page("Text", "/a"), "/a": image()}
    with monkeypatch.context() as outage:
        outage.setattr(storage, "write", refuse)
        card = card_of(api, site.url())
    assert (card["title"], card["image"], card["retryable"]) == ("Text", None, True)

    assert eventually(lambda: not current.queues().backlog().running)
    Image.objects.exclude(lease="").update(leased_until=timezone.now())
    saving.heal()
    settle()
    assert card_of(api, site.url())["image"]["width"] == 1200
