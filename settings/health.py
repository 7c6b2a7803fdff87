"""Whether the process lives, and whether it can make cards."""

from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from backends import current
from backends.asgi import Reply, Scope
from moderation import changes
from moderation.api.methods import read_only

ALIVE = Reply(200, [(b"content-type", b"application/json")], b'{"status":"ok"}', "health")


async def alive(scope: Scope) -> Reply | None:
    """A lane, so that it answers even when all of Django's threads are stuck."""
    return ALIVE if scope["path"] == "/healthz" else None


@read_only
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """An outage becomes a 503 that names the part. Cards can be made without the cache."""
    changes.require_mirrors()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    current.queues().backlog()
    return JsonResponse({"status": "ok", "cache": "ok" if current.cache().is_up() else "down"})
