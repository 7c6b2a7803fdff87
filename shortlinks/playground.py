"""The "Shorten" button of the page at /."""

from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from moderation.models import Account
from previews.playground import views
from previews.playground.forms import LinkForm
from shortlinks import links
from shortlinks.models import ShortLink

ACCOUNT = "default"  # That of the first start's key, which so finds the links made here.


@staff_member_required
@permission_required("shortlinks.add_shortlink", raise_exception=True)
def shorten(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("playground")
    form = LinkForm(request.POST)
    account, _ = Account.objects.get_or_create(name=ACCOUNT)
    link = views.attempt(form, lambda url: links.create(account, url=url))
    return views.back_to(form, short=link.code) if link else views.page(request, form)


def show_new_link(request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> None:
    code = request.GET.get("short", "")
    if code.isalnum():
        made_here = ShortLink.objects.live().filter(account__name=ACCOUNT, url=request.GET["url"])
        context["short_link"] = made_here.filter(code=code).first()
