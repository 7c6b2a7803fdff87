"""The list of an account's links: shortening, searching, and changing many at once."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from backends.web import long_poll
from backends.web.problems import Problem
from dashboard.models import Membership, Role
from dashboard.workspace import link_cards, pages
from dashboard.workspace.access import member_view, own_links
from dashboard.workspace.forms import filters
from dashboard.workspace.forms.links import MAX_BULK, BulkForm, ShortenForm
from dashboard.workspace.views.link import card_context
from shortlinks import links
from shortlinks.editing import reservations, tags
from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLinkQuerySet

PAGE_SIZE = 25
CARD_WAIT_SECONDS = 1.5  # After this the link is shown, and its card follows.


@member_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    return _page(request, member, ShortenForm(account=member.account))


@member_view(Role.EDITOR)
def shorten(request: HttpRequest, member: Membership) -> HttpResponseBase:
    if request.method != "POST":  # Such as the address of a page that showed an error.
        return pages.go_to("links", member)
    form = ShortenForm(request.POST, account=member.account, host=request.get_host())
    link = form.save(member.actor)
    if link is None:
        return _page(request, member, form)
    if link.is_reused:
        messages.info(request, "You had this link already, so no second one was made.")
    answer = link_cards.request(link, member.account)
    return long_poll.respond_after(
        request,
        [answer.watch] if answer else [],
        CARD_WAIT_SECONDS,
        lambda _: pages.go_to("links", member, made=link.pk),
    )


@member_view(Role.EDITOR)
@require_POST
def bulk(request: HttpRequest, member: Membership) -> HttpResponse:
    form, back = BulkForm(request.POST), pages.next_page(request, pages.address("links", member))
    if not form.is_valid():
        messages.error(request, " ".join(str(e) for found in form.errors.values() for e in found))
        return redirect(back)
    chosen = form.chosen(own_links(member))
    if not (count := chosen.count()):
        raise Problem(404, "None of these links exists any more.")
    if form.cleaned_data["action"] != "delete":
        _edit_many(request, member, form, chosen, count)
    elif form.cleaned_data["confirmed"]:
        count = links.delete(chosen, member.actor)
        messages.success(request, f"Deleted {count:,} link{pluralize(count)}.")
    else:
        doomed = list(chosen.order_by("-pk"))
        return pages.render(request, "links/delete", member, links=doomed, back=back)
    return redirect(back)


def _edit_many(
    request: HttpRequest, member: Membership, form: BulkForm, chosen: ShortLinkQuerySet, count: int
) -> None:
    try:
        changed = len(links.edit_many(chosen, form.wishes_for, member.actor))
    except InvalidLink as refusal:
        messages.error(request, f"Nothing was changed. {refusal.detail}")
        return
    rest = f" {count - changed:,} needed no change." if changed < count else ""
    messages.success(request, f"Changed {changed:,} link{pluralize(changed)}.{rest}")


def _page(request: HttpRequest, member: Membership, form: ShortenForm) -> HttpResponse:
    query = filters.ListForm(request.GET, domains=reservations.domains_for(member.account))
    found = query.narrow(own_links(member))
    page = query.cleaned_data.get("page") or 1
    shown = list(found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE + 1])
    # The page names the links that it means, so "all" never takes in one that is made later.
    ids = list(found.values_list("pk", flat=True)[: MAX_BULK + 1])
    made = own_links(member).filter(pk=query.cleaned_data.get("made") or 0).first()
    return pages.render(
        request,
        "links/list",
        member,
        status=400 if form.errors else 200,
        form=form,
        query=query,
        complaint=filters.complaints(query),
        tags=tags.of_account(member.account),
        rows=[(link, link_cards.stored(link)) for link in shown[:PAGE_SIZE]],
        ids=ids[:MAX_BULK],
        has_more=len(ids) > MAX_BULK,
        page=page,
        has_next=len(shown) > PAGE_SIZE,
        actions=BulkForm.ACTIONS,
        made=made,
        **(card_context(made, member, "compact") if made else {}),
    )
