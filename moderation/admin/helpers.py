"""Helpers for admin pages: permissions, rendering, links and formatting."""

from datetime import datetime
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.safestring import SafeString
from django.utils.text import Truncator
from django.utils.timesince import timesince

from moderation import blocklist, takedowns
from moderation.desk import pasted
from moderation.desk.outcomes import Outcome


def require(request: HttpRequest, permission: str) -> None:
    if not request.user.has_perm(permission):
        raise PermissionDenied


def render(
    request: HttpRequest, model: type[Model], template: str, title: str, **context: Any
) -> TemplateResponse:
    around = admin.site.each_context(request) | {"opts": model._meta, "title": title}
    request.current_app = admin.site.name
    return TemplateResponse(request, template, around | context)


def address(name: str, *args: object, **query: str) -> str:
    """The URL of an admin page, by its name."""
    path = reverse(f"admin:{name}", args=args)
    return f"{path}?{urlencode(query)}" if query else path


def go_back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Redirect to the form's `next` page if it is on this site, else to `otherwise`."""
    onward = request.POST.get("next") or request.GET.get("next", "")
    is_ours = onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)
    return redirect(onward if is_ours else otherwise)


def not_sent(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Answer the GET of a button's route, which is where signing in again leads."""
    messages.warning(request, "You had to sign in first, so nothing was done. Press it again.")
    return go_back(request, otherwise)


def tell(request: HttpRequest, outcome: Outcome) -> None:
    level = messages.SUCCESS if outcome.is_as_asked else messages.WARNING
    messages.add_message(request, level, str(outcome))


def blocks_of(address: str, spots: list[str]) -> dict[str, Any]:
    """The context of block_notices.html: the takedowns and the list that cover these match keys."""
    listed = (block for block in blocklist.current().matches(spots) if block.list_name)
    in_force = list(takedowns.covering(spots))
    return {"takedowns": in_force, "listed": next(listed, None), "address": address, "spots": spots}


def link(href: str, text: object) -> SafeString:
    return format_html('<a href="{}">{}</a>', href, brief(text))


def link_to_card(url: str) -> SafeString:
    return link(address_of_card(url), url)


def address_of_card(url: str) -> str:
    return address("previews_card_find", url=pasted.literal(url))


def badge(text: object, tone: str = "") -> SafeString:
    """`tone` is good, warn, bad, or none."""
    return format_html('<span class="badge {}">{}</span>', tone, text)


def ago(moment: datetime) -> SafeString:
    span = timesince(moment, depth=1)
    words = "just now" if span.startswith("0") else f"{span} ago"
    return format_html('<time title="{}">{}</time>', f"{moment:%Y-%m-%d %H:%M:%S} UTC", words)


def brief(text: object, characters: int = 90) -> str:
    """Truncate text for a list."""
    return Truncator(str(text)[: characters * 4]).chars(characters)
