"""Who may open a page. Every view of the workspace has one of these three decorators."""

import functools
from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse
from django.views.decorators.cache import never_cache

from backends.web.problems import Problem, problem_of
from dashboard.models import Membership, Role
from dashboard.workspace import pages
from moderation.models import Account
from shortlinks.models import ShortLink, ShortLinkQuerySet

View = Callable[..., HttpResponseBase]


def public_view(view: View) -> View:
    """The page is never cached, and a refusal is shown as a page instead of as JSON."""

    @never_cache
    @functools.wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        try:
            return view(request, **kwargs)
        except Exception as error:
            if problem := problem_of(error):
                return pages.error(request, problem)
            raise

    return wrapper


def person_view(view: View) -> View:
    """For anybody who is signed in. The view gets the user after the request."""

    @public_view
    @functools.wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        if request.user.is_authenticated:
            return view(request, request.user, **kwargs)
        # A form cannot be sent again after the sign-in, so go back to the page that held it.
        onward = request.get_full_path()
        if request.method == "POST":
            messages.warning(request, "Nothing was changed, because your sign-in had ended.")
            onward = pages.previous_page(request)
        return redirect_to_login(onward, reverse("workspace:sign-in"))

    return wrapper


def member_view(role: Role) -> Callable[[View], View]:
    """For members of the URL's account with at least this role. The view gets the membership.

    Look everything else up through `member.account`, never by its id alone.
    """

    def decorate(view: View) -> View:
        @person_view
        @functools.wraps(view)
        def wrapper(
            request: HttpRequest, user: User, account_id: int, **kwargs: Any
        ) -> HttpResponseBase:
            account = Account.objects.filter(pk=account_id)  # A pk lookup takes any integer.
            member = user.memberships.filter(account__in=account).select_related("account").first()
            if member is None:  # Whether the account exists is none of their business.
                raise Problem(404, "There is nothing at this address.")
            if not member.has_role(role):
                detail = f"This takes an {role.value}, and you are this account's {member.role}."
                raise Problem(403, detail)
            return view(request, member, **kwargs)

        return wrapper

    return decorate


def own_links(member: Membership) -> ShortLinkQuerySet:
    return ShortLink.objects.live().filter(account=member.account).with_clicks()
