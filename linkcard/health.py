"""The liveness and readiness checks."""

import logging

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from backends import current
from backends.db import errors
from backends.outages import Unavailable
from backends.web.fast_path import Reply, Scope
from backends.web.methods import read_only
from fetcher.jobs import dispatch
from imaging import storage
from linkcard import heartbeat
from moderation import change_feed

logger = logging.getLogger("settings.health")  # Its released name.

ALIVE = Reply(200, [(b"content-type", b"application/json")], b'{"status":"ok"}', "health")


async def alive(scope: Scope) -> Reply | None:
    """Liveness. It is a fast path, so it answers even when all of Django's threads are stuck."""
    return ALIVE if scope["path"] == "/healthz" else None


@read_only
@never_cache
def ready(request: HttpRequest) -> JsonResponse:
    """Readiness: 503 naming the part that is down. The cache is reported, but not required.

    Absent workers and a full image storage are named, but are a 503 only with `?strict`: a
    deployment may wait for this process before it starts workers, and cards do without images.
    """
    change_feed.require_mirrors()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    if errors.disk.is_full():
        raise Unavailable(errors.disk.message)
    current.queues().backlog()
    _require_sending()
    alive = {} if settings.LINKCARD_EMBEDDED else heartbeat.of_others()
    advice = heartbeat.advice(alive)
    is_storage_full = storage.disk.is_full()
    detail = f"{storage.disk.message} {advice}".strip() if is_storage_full else advice
    if detail and "strict" in request.GET:
        raise Unavailable(detail)
    report: dict[str, object] = {
        "status": "ok",
        "cache": "ok" if current.cache().is_up() else "down",
        "workers": "down" if advice else "ok",
    }
    if advice:
        report["absent"] = [name for name in alive if not alive[name]]
    if is_storage_full:
        report["storage"] = "full"
    return JsonResponse(report | ({"detail": detail} if detail else {}))


def _require_sending() -> None:
    try:
        dispatch.probe()
    except Exception as error:  # A missing module stops cards as surely as a refusing broker.
        logger.exception("A task cannot be sent.")
        kind = type(error).__name__  # Its text could name hosts, and this route needs no key.
        raise Unavailable(f"Tasks cannot be sent ({kind}). Run `linkcard doctor`.") from None
