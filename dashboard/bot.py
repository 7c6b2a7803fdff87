"""What the sites that we fetch can learn about us. Both routes are public."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse

from backends.web.csp import render_strictly
from backends.web.methods import read_only
from fetcher.jobs import identity


@read_only
def page(request: HttpRequest) -> HttpResponse:
    user_agent = identity.user_agent()
    context = {
        "user_agent": user_agent,
        "token": "LinkcardBot" if "LinkcardBot" in user_agent else user_agent.partition("/")[0],
        "obeys_robots": settings.LINKCARD_OBEY_ROBOTS,
        "contact": settings.LINKCARD_BOT_CONTACT,
        "contact_text": settings.LINKCARD_BOT_CONTACT.removeprefix("mailto:"),
        "is_signing": bool(settings.LINKCARD_BOT_KEY),
    }
    return render_strictly(request, "playground/bot.html", context)


@read_only
def key_directory(request: HttpRequest) -> HttpResponse:
    if not settings.LINKCARD_BOT_KEY:
        raise Http404
    keys, signature = identity.directory()
    # A copy in a cache must expire before its signature does.
    headers = signature | {"Cache-Control": f"max-age={identity.DIRECTORY_SECONDS // 2}"}
    media_type = "application/http-message-signatures-directory+json"
    return JsonResponse(keys, content_type=media_type, headers=headers)
