"""One link: its page, its form, its card and its QR code."""

import dataclasses
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from backends.web.problems import Problem
from dashboard.models import Membership, Role
from dashboard.workspace import link_cards, pages
from dashboard.workspace.access import member_view, own_links
from dashboard.workspace.forms import filters
from dashboard.workspace.forms.links import LinkForm
from dashboard.workspace.views import analytics
from fetcher.failures import Failure
from moderation.models import Via
from previews.card_data import Status
from previews.render import snippet
from shortlinks import qr
from shortlinks.clicks import stats
from shortlinks.editing import history, tags
from shortlinks.models import ShortLink

HISTORY = 20


@member_view(Role.VIEWER)
@require_safe
def show(request: HttpRequest, member: Membership, link_id: int) -> HttpResponse:
    link = get_object_or_404(own_links(member), pk=link_id)
    dates = analytics.dates_of(request)
    found = dataclasses.replace(stats.of_link(link, dates.period), by_tag=[])  # All are 100%.
    # Notes on takedowns of the short link are the staff's own.
    entries = history.of(link).filter(kind=history.KIND)[:HISTORY]
    return pages.render(
        request,
        "links/link",
        member,
        link=link,
        history=[
            (entry, "Staff" if entry.via in (Via.ADMIN, Via.COMMAND) else entry.actor)
            for entry in entries
        ],
        image_failure=link.card_image_failure and Failure(link.card_image_failure).label,
        csv=pages.address("link-csv", member, link.pk),
        **card_context(link, member, "large"),
        **analytics.chart_context(found, dates),
    )


@member_view(Role.EDITOR)
def new(request: HttpRequest, member: Membership) -> HttpResponse:
    return _form_page(request, member, None)


@member_view(Role.EDITOR)
def edit(request: HttpRequest, member: Membership, link_id: int) -> HttpResponse:
    return _form_page(request, member, get_object_or_404(own_links(member), pk=link_id))


@member_view(Role.VIEWER)
@require_safe
def card(request: HttpRequest, member: Membership, link_id: int) -> HttpResponse:
    """The card alone, for a page that waits for it."""
    link = get_object_or_404(own_links(member), pk=link_id)
    size: snippet.Size = "large" if request.GET.get("size") == "large" else "compact"
    return pages.render(request, "links/card", **card_context(link, member, size))


@member_view(Role.VIEWER)
@require_safe
def qr_code(request: HttpRequest, member: Membership, link_id: int, kind: str) -> HttpResponse:
    link, form = get_object_or_404(own_links(member), pk=link_id), filters.QRForm(request.GET)
    if not form.is_valid():
        raise Problem(400, filters.complaints(form))
    return qr.download(link, kind, **form.cleaned_data)


def card_context(link: ShortLink, member: Membership, size: snippet.Size) -> dict[str, Any]:
    answer = link_cards.request(link, member.account)
    if answer is None:
        return {}
    found = answer.card
    is_coming = answer.is_known and found.status == Status.PENDING
    return {
        "snippet": snippet.render(found, size=size, theme="auto", href=link.url),
        "card_failure": found.status == Status.PLAIN and found.reason and Failure(found.reason),
        "card_poll": is_coming and pages.address("card", member, link.pk, size=size),
    }


def _form_page(request: HttpRequest, member: Membership, link: ShortLink | None) -> HttpResponse:
    form = LinkForm(
        request.POST or None, link=link, account=member.account, host=request.get_host()
    )
    if saved := form.save(member.actor):
        if link:
            changes = f"Saved: {', '.join(form.changed)}." if form.changed else "Nothing changed."
            messages.success(request, changes)
            return pages.go_to("link", member, link.pk)
        if saved.is_reused:
            messages.info(request, "You had this link already, so no second one was made.")
        return pages.go_to("links", member, made=saved.pk)
    return pages.render(
        request,
        "links/form",
        member,
        status=400 if form.errors else 200,
        form=form,
        link=link,
        tags=tags.of_account(member.account),
    )
