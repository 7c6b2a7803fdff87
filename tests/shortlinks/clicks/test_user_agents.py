import re

import pytest
from crawlerdetect import CrawlerDetect
from crawlerdetect.providers import crawlers

from shortlinks.clicks.user_agents import BOT, PERSON, PREVIEWER, classify
from tests.shortlinks.support import BROWSER, CRAWLER

PHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148"


@pytest.mark.parametrize(
    ("header", "agent"),
    [
        (BROWSER, PERSON),
        ("Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", PERSON),
        (f"{PHONE} [FBAN/FBIOS;FBAV/440.0.0.1]", PERSON),
        (f"{PHONE} Instagram 312.0.0.32.112", PERSON),
        ("", BOT),
        ("curl/8.5.0", BOT),
        ("Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)", BOT),
        (CRAWLER, PREVIEWER),
        ("facebookexternalhit/1.1 Facebot Twitterbot/1.0", PREVIEWER),
        ("WhatsApp/2.23.20.0 A", PREVIEWER),
        ("http.rb/5.1.1 (Mastodon/4.2.0; +https://social.example/)", PREVIEWER),
    ],
)
def test_visitors_are_told_apart(header, agent):
    assert classify(header.encode()) is agent


@pytest.mark.parametrize(
    "app",
    [
        *("Twitter for iPhone/10", "[Pinterest/iOS]", "Slack/4", "WhatsApp/2", "Outlook-iOS/2.0"),
        *("Viber/22.1", "Tumblr/33", "Notion/3"),
    ],
)
def test_an_apps_own_browser_counts_as_a_person(app):
    assert classify(f"{PHONE} {app}".encode()) is PERSON
    assert classify(f"{PHONE} {app} Googlebot/2.1".encode()) is BOT


@pytest.mark.parametrize(
    "header",
    [
        "Viber",
        f"{BROWSER} Viber",
        "Valve/Steam HTTP Client 1.0 (SteamChatURLLookup)",
        "Mozilla/5.0 (compatible; SnapURLPreview/1.0)",
        "Meta-ExternalHit/1.1",
        "NotionEmbedder",
        "Mozilla/5.0 (compatible; Notion/1.0)",
        "Tumblr/14.0.835.186",
        "Friendica 'Yellow Archangel' 2024.03-1557; https://social.example",
        "ClickUpLinkUnfurler/1.0",
        "Discourse Forum Onebox v3.2.0",
        "Pinterest/0.2 (+https://www.pinterest.com/bot.html)",
        f"{BROWSER} Google-PageRenderer Google (+https://developers.google.com/+/web/snippet/)",
        "Mozilla/5.0 (compatible; Linespider/1.1)",
        "Mozilla/5.0 (compatible; Yahoo Link Preview)",
        "BlueskyPreviewBot",
        "WhatsApp",
    ],
)
def test_a_crawler_that_draws_cards_is_a_previewer(header):
    assert classify(header.encode()) is PREVIEWER


def test_our_index_agrees_with_the_library_on_every_name_in_its_list():
    library = CrawlerDetect()
    for pattern in crawlers.data:
        name = re.sub(r"\\b|[\\^$]", "", pattern)
        for header in (name, f"x {name}/1"):
            assert (classify(header.encode()) is not PERSON) >= library.is_crawler(header), header
            assert (classify(header.encode()) is BOT) <= library.is_crawler(header), header
