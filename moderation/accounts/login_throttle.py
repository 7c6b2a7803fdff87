"""Throttled sign-ins that a stranger cannot use to lock somebody out.

Failures count by address, by name, and by both. A browser that has signed in under a name before
holds a signed cookie, and counts only against its own rate limit.
"""

import ipaddress
import math
import secrets
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache

from backends import current
from backends.counters import Limit
from backends.db.leases import new_token
from fetcher.links import digest

COOKIE = "linkcard_browser"
COOKIE_SECONDS = 180 * 24 * 3600
SPAN_SECONDS = 300


@never_cache
def login(request: HttpRequest) -> HttpResponse:
    """The admin's sign-in view, with rate limits on failed attempts."""
    if request.method != "POST":
        return admin.site.login(request)
    name = request.POST.get("username", "")
    return throttled(request, name, lambda: admin.site.login(request), _refusal, path="/admin/")


def throttled(
    request: HttpRequest,
    username: str,
    sign_in: Callable[[], HttpResponse],
    refuse: Callable[[HttpRequest, int], HttpResponse],
    *,
    path: str,
) -> HttpResponse:
    """Call `sign_in`, which redirects if it succeeds, or `refuse` with the seconds to wait.

    All sign-in pages share the limits. `path` is where the browser's cookie is sent.
    """
    name = _username_digest(username)
    limits, attempt = _limits(request, name), new_token()
    # Count the attempt before checking the password, so that concurrent guesses are limited too.
    if seconds := current.counters().take(limits, attempt):
        return refuse(request, math.ceil(seconds))
    response = sign_in()
    if response.status_code == 302:
        current.counters().give_back(limits, attempt)
        _remember_browser(response, name, path)
    return response


def client_network(request: HttpRequest) -> str:
    """The client's address or IPv6 /64. In X-Forwarded-For, only our own proxies are trusted."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META["REMOTE_ADDR"]]
    hops = [hop.strip() for hop in hops if hop.strip()]
    client = hops[-min(settings.LINKCARD_PROXY_HOPS + 1, len(hops))]
    if client.count(":") == 1 or client.startswith("["):  # Some proxies add the port.
        client = client.partition("]")[0][1:] if "]" in client else client.partition(":")[0]
    with suppress(ValueError):  # One IPv6 customer has at least a /64.
        address = ipaddress.IPv6Address(client)
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return client


def _username_digest(typed: str) -> str:
    return digest(unicodedata.normalize("NFKC", typed.strip()))


def _limits(request: HttpRequest, name: str) -> list[Limit]:
    if browser := request.get_signed_cookie(COOKIE, "", salt=name, max_age=COOKIE_SECONDS):
        return [Limit(f"login:browser:{browser}", 5, SPAN_SECONDS)]
    client = digest(client_network(request))
    return [
        Limit(f"login:{name}:{client}", 5, SPAN_SECONDS),
        Limit(f"login:name:{name}", 20, SPAN_SECONDS),
        Limit(f"login:client:{client}", 30, SPAN_SECONDS),
    ]


def _remember_browser(response: HttpResponse, name: str, path: str) -> None:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_hex(12),
        salt=name,
        max_age=COOKIE_SECONDS,
        path=path,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )


def _refusal(request: HttpRequest, seconds: int) -> HttpResponse:
    context = admin.site.each_context(request) | {
        "title": "Too many failed sign-ins",
        "minutes": math.ceil(seconds / 60),
    }
    headers = {"Retry-After": str(seconds)}
    return TemplateResponse(request, "admin/throttled.html", context, status=429, headers=headers)
