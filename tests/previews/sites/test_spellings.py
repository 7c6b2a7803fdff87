"""All spellings of a page are one card, and what was stored for any of them holds."""

import json
from urllib.parse import quote

import pytest
from django.apps import apps
from hypothesis import given
from hypothesis import strategies as st

from backends import current
from fetcher import sites
from fetcher.links import digest, parse_link
from fetcher.match_keys import match_key_of, with_equivalents
from fetcher.sites import start_times
from imaging.models import Naming
from moderation import blocklist, takedowns, targets
from moderation.models import Takedown
from previews import erasing, overrides
from previews.models import Card, Override
from tests.support.asking import card_of, preview, settle
from tests.support.sites import Listener, image, page, redirect

WATCH = "https://www.youtube.com/watch?v=otters"
SHARED = "https://youtu.be/otters?si=Ab1"
SHORT = "https://m.youtube.com/shorts/otters"
SPELLINGS = [WATCH, SHARED, SHORT]
PLAYER = "https://www.youtube.com/embed/otters"


@pytest.fixture
def web(make_web):
    web = make_web("*.youtube.com", "youtu.be")
    video = page("Otters", "/a.jpg", twitter_player=PLAYER)
    web.routes |= {"/watch": video, "/shorts/otters": video, "/a.jpg": image()}
    web.routes["/otters"] = redirect(f"{WATCH}&feature=youtu.be")
    return web


def test_shares_are_one_fetch_and_each_keeps_its_own_start_time(api, web):
    late = card_of(api, f"{SHARED}&t=90", include="html")
    plain, early = card_of(api, SHORT), card_of(api, f"{WATCH}#t=5")
    assert web.hits("/watch") + web.hits("/shorts/otters") == 1
    assert not any("si=" in each.path or "t=90" in each.path for each in web.requests)
    assert 't=90" rel=' in late["html"]
    assert late["final_url"].endswith("&t=90")
    assert [(card["url"], card["embed"]["url"]) for card in (late, plain, early)] == [
        ("https://youtu.be/otters?t=90", f"{PLAYER}?start=90"),
        (SHORT, PLAYER),
        (f"{WATCH}#t=5", f"{PLAYER}?start=5"),
    ]


def test_a_parameter_that_is_left_out_of_the_key_is_not_sent(api, web):
    card_of(api, f"{WATCH}&hl=ru")
    assert web.requests[0].path == "/watch?v=otters"


def test_a_video_whose_page_and_endpoint_say_nothing_gets_a_plain_card(api, web):
    web.routes["/watch"] = page(None, head="<title> - YouTube</title>", description="Viel Spaß")
    web.routes["/oembed"] = {"status": 401}
    card = card_of(api, WATCH)
    assert (card["status"], card["description"]) == ("plain", None)


def test_a_rate_limits_reset_time_pauses_the_site(api, make_web):
    web = make_web("www.reddit.com")
    web.routes["*"] = {"status": 429, "headers": {"x-ratelimit-reset": "300.0"}}
    assert card_of(api, "https://www.reddit.com/r/otters/")["retryable"]
    assert preview(api, "https://www.reddit.com/r/mills/", wait=0.3).status_code == 202
    assert len(web.requests) == 1


@pytest.mark.parametrize("language", ["", "de"])
def test_a_card_under_its_former_key_is_kept(api, web, monkeypatch, language):
    with monkeypatch.context() as before:
        before.setattr(sites, "site_at", lambda address: sites.UNKNOWN)
        stored = card_of(api, SHARED, lang=language)
        settle()
    assert Card.objects.get().url_key == digest(SHARED)
    current.cache.cache_clear()

    for url in (SHARED, WATCH):
        card = card_of(api, url, lang=language)
        assert (card["title"], card["image"]) == ("Otters", stored["image"])
    assert web.hits("/watch") == 1
    assert Naming.objects.filter(namer=Card.objects.get().key, is_current=True).exists()


@pytest.mark.parametrize("stored", SPELLINGS)
def test_a_stored_takedown_of_any_spelling_covers_all_and_can_be_restored(api, web, stored):
    picture = card_of(api, SHARED)["image"]["url"]
    fingerprint = digest(match_key_of(stored))
    takedown = Takedown.objects.create(reach="url", target=stored, fingerprint=fingerprint)
    assert {card_of(api, url)["status"] for url in SPELLINGS} == {"removed"}
    assert api.get(picture).status_code != 200
    assert all(takedowns.in_force(targets.guess(url)).get() == takedown for url in SPELLINGS)
    assert not any(map(blocklist.current().exclusions.allow, SPELLINGS))


@pytest.mark.parametrize(
    ("reach", "target"), [("domain", "youtu.be"), ("prefix", "https://youtu.be/")]
)
def test_a_takedown_of_one_host_holds_for_a_card_that_another_spelling_made(
    api, web, reach, target
):
    card_of(api, WATCH)
    Takedown.objects.create(reach=reach, target=target)
    removed = card_of(api, SHARED, include="raw")
    assert (removed["status"], removed["raw"]["open_graph"]) == ("removed", {})
    assert card_of(api, WATCH)["status"] == "ready"


@pytest.mark.parametrize(
    ("prefix", "url", "is_covered"),
    [
        ("https://twitter.com/odile/", "https://x.com/odile/status/41", True),
        ("https://twitter.com/odile/", "https://x.com/odile2", False),
        ("https://www.reddit.com/r/a/", "https://old.reddit.com/r/a/comments/b/c/", True),
        ("https://stackoverflow.com/q/41/7", "https://stackoverflow.com/questions/41/a", True),
        ("https://stackoverflow.com/q/41/7", "https://stackoverflow.com/questions/412", False),
    ],
)
def test_a_prefix_covers_the_other_spellings_of_its_links(prefix, url, is_covered):
    assert targets.parse("prefix", prefix).covers([match_key_of(url)]) == is_covered


def test_a_stored_override_of_any_spelling_shows_on_all_and_can_be_changed(api, web):
    Override.objects.create(url=SHARED, url_key=digest(SHARED), title="Ours")
    assert {card_of(api, url)["title"] for url in (SHORT, WATCH, SHARED)} == {"Ours"}
    overrides.save(parse_link(WATCH), title="Newer")
    assert Override.objects.get().title == card_of(api, SHORT)["title"] == "Newer"


def test_erasing_one_spelling_erases_the_shared_card(api, web):
    card_of(api, SHORT)
    settle()
    assert erasing.find(targets.guess(SHARED)).cards == {Card.objects.get().key}


def wrapper_of(url):
    return f"https://l.facebook.com/l.php?u={quote(url, safe='')}"


def test_an_unwrapped_link_reaches_no_listener_that_the_policy_refuses(api, web):
    with Listener() as private:
        for url in (wrapper_of(private.url()), wrapper_of(wrapper_of(private.url()))):
            assert card_of(api, url)["reason"] == "private_address"
        assert (private.connections, web.connections) == (0, 0)


def test_an_unwrapped_link_is_a_redirect(api, web):
    assert card_of(api, wrapper_of("javascript:go()"))["reason"] == "bad_redirect"
    nested = WATCH
    for _ in range(6):
        nested = wrapper_of(nested)
    assert card_of(api, nested)["reason"] == "too_many_redirects"
    Takedown.objects.create(reach="url", target=SHORT)
    assert card_of(api, wrapper_of(WATCH))["status"] == "removed"
    assert web.connections == 0


def test_a_wrapper_with_two_destinations_is_asked_itself(api, make_web):
    web = make_web("www.google.com")
    web.routes["/url"] = redirect("/real")
    web.routes["/real"] = page("Real")
    url = "https://www.google.com/url?q=https://a.test/&url=https://b.test/"
    assert card_of(api, url)["title"] == "Real"


@pytest.mark.parametrize(
    ("written", "seconds"),
    [("?t=90", 90), ("?t=90s", 90), ("#t=1h2m3s", 3723), ("?t=1%3A05", 65), ("?t=x", 0), ("", 0)],
)
def test_start_times(written, seconds):
    url = f"https://youtu.be/otters{written}"
    assert start_times.seconds_of(sites.site_at(url), url) == seconds


PIECES = [*"/?&=#%", "%23", "watch", "v=a", "t=1", "si=b", "shorts/", "dp/B00OTTER41", "q/1", "é"]


@given(st.sampled_from(sorted(sites.SITES)), st.lists(st.sampled_from(PIECES), max_size=8))
def test_every_form_of_a_link_has_its_key(host, pieces):
    link = parse_link(f"https://{host.replace('*', 'de')}/{''.join(pieces)}")
    assert {parse_link(url).key for url in (link.url, link.address, link.card_url)} == {link.key}
    assert match_key_of(link.url) in with_equivalents([match_key_of(link.url)])


def test_an_operators_row_adds_a_site(api, make_web, settings, tmp_path):
    settings.LINKCARD_SITES_FILE = str(tmp_path / "sites.toml")
    (tmp_path / "sites.toml").write_text(
        '\ufeff[clips]\nhosts = ["clips.test"]\noembed = "https://clips.test/oembed"\n'
        'share = ["from"]\nplaceholders = ["Clips for all*"]\n[youtube]\nhosts = ["youtu.be"]\n'
    )
    web = make_web("clips.test")
    web.routes |= {
        "/41": page("Clips for all of us"),
        "/oembed": {"body": json.dumps({"title": "Otters"})},
    }
    assert {card_of(api, f"https://clips.test/41?from={it}")["title"] for it in "ab"} == {"Otters"}
    assert web.hits("/41") == 1
    assert parse_link(SHORT).key != parse_link(WATCH).key  # Our row of that name is replaced.


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[clips", "line 1|end of document"),
        ("[clips]", r"\[clips\] needs `hosts`"),
        ('[clips]\nhosts = ["clips.test"]\nshares = []', r"\[clips\].*unknown field `shares`"),
        ('[clips]\nhosts = ["https://clips.test"]', r"\[clips\].*hosts"),
        ("[clips]\nspellings = [{ match = 'a', to = '\\1' }]", "pattern 'a' or its `to`"),
        ('[clips]\ncookies = ["a=1\\r\\nHost: b"]', "cookies"),
    ],
)
def test_a_faulty_file_stops_the_start_and_names_the_cause(settings, tmp_path, text, cause):
    settings.LINKCARD_SITES_FILE = str(tmp_path / "sites.toml")
    (tmp_path / "sites.toml").write_text(text)
    with pytest.raises(SystemExit, match=cause):
        apps.get_app_config("fetcher").ready()
