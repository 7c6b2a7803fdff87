"""Rules for particular sites. An entry also covers the host's subdomains."""

from dataclasses import dataclass

from fetcher.extraction.page import Kind
from fetcher.failures import Failure
from fetcher.urls import host_and_parents


@dataclass(frozen=True)
class Site:
    name: str = ""
    oembed: str | None = None  # The endpoint, which replaces the registry's.
    paths: tuple[str, ...] = ()  # The paths that the endpoint supports; * is a wildcard.
    kind: Kind | None = None  # The card's kind, if the link has a player.
    player: str | None = None  # A URL prefix, to which the link's last path segment is added.
    wall: Failure | None = None  # Every page of the host is this wall.


_YOUTUBE = "https://www.youtube.com/oembed"
_X = Site("X", "https://publish.x.com/oembed", ("/*/status/*",))

SITES = {
    "youtube.com": Site(
        "YouTube", _YOUTUBE, ("/watch?*", "/shorts/*", "/live/*", "/embed/*", "/v/*", "/playlist?*")
    ),
    "youtu.be": Site("YouTube", _YOUTUBE, ("/*",)),
    "vimeo.com": Site("Vimeo", "https://vimeo.com/api/oembed.json", ("/*",)),
    "x.com": _X,
    "twitter.com": _X,
    "reddit.com": Site("Reddit", "https://www.reddit.com/oembed", ("/r/*/comments/*",)),
    "tiktok.com": Site(
        "TikTok",
        "https://www.tiktok.com/oembed",
        ("/@*",),
        player="https://www.tiktok.com/player/v1/",
    ),
    "open.spotify.com": Site("Spotify", "https://open.spotify.com/oembed", ("/*/*",), kind="audio"),
    "consent.youtube.com": Site(wall=Failure.CONSENT_WALL),
    "consent.google.com": Site(wall=Failure.CONSENT_WALL),
    "consent.yahoo.com": Site(wall=Failure.CONSENT_WALL),
    "guce.yahoo.com": Site(wall=Failure.CONSENT_WALL),
    "myprivacy.dpgmedia.nl": Site(wall=Failure.CONSENT_WALL),
    "myprivacy.dpgmedia.be": Site(wall=Failure.CONSENT_WALL),
    "accounts.google.com": Site(wall=Failure.LOGIN_WALL),
    "login.microsoftonline.com": Site(wall=Failure.LOGIN_WALL),
    "login.live.com": Site(wall=Failure.LOGIN_WALL),
    "cloudflareaccess.com": Site(wall=Failure.LOGIN_WALL),
    "validate.perfdrive.com": Site(wall=Failure.BOT_WALL),
}

# Endpoints in the registry that answer only to registered applications.
ENDPOINTS_NEEDING_A_TOKEN = ("https://graph.facebook.com/",)

_UNKNOWN = Site()


def site_of(host: str) -> Site:
    for name in host_and_parents(host.rstrip(".")):
        if name in SITES:
            return SITES[name]
    return _UNKNOWN
