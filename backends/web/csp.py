"""Render pages with a strict Content-Security-Policy, because they show untrusted text."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def render_strictly(
    request: HttpRequest,
    template: str,
    context: dict[str, object],
    status: int = 200,
    *,
    players: bool = False,
) -> HttpResponse:
    """`players` allows a card's player, whose frame loads the stylesheet from the public URL."""
    response = render(request, template, context, status=status)
    more = f" {settings.LINKCARD_PUBLIC_URL}; frame-src https:; media-src https:" if players else ""
    response["Content-Security-Policy"] = (
        f"default-src 'none'; script-src 'self'; style-src 'self'{more}; connect-src 'self'; "
        f"img-src 'self' data: {settings.LINKCARD_PUBLIC_URL}; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
    return response
