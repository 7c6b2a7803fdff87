import functools
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.csrf import csrf_exempt

from backends.web.problems import Problem

View = Callable[..., HttpResponseBase]


def read_only(view: View) -> View:
    """`require_safe` with the API's 405. CSRF-exempt, or that check would answer first, in HTML."""

    @csrf_exempt
    @functools.wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if request.method not in ("GET", "HEAD"):
            raise Problem(405, "Only GET and HEAD are allowed.", headers={"Allow": "GET, HEAD"})
        return view(request, *args, **kwargs)

    return checked
