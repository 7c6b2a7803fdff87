"""The service's routes, and some that use as much as a test wants."""

import threading

from django.db import connection
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from backends.web.routes import route_limits
from linkcard.urls import urlpatterns as usual

COUNT = """SELECT COUNT(*) FROM (
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %s) SELECT i FROM n
)"""

counting, counted = threading.Event(), threading.Event()


@route_limits(body_bytes=40 * 2**20)
@csrf_exempt
def upload(request):
    return HttpResponse(str(len(request.read())))


def _count(to):
    with connection.cursor() as cursor:
        counting.set()
        try:
            cursor.execute(COUNT, [to])
            return str(cursor.fetchone()[0])
        finally:
            counted.set()


@route_limits(query_seconds=0.01)
def hurried(request, to):
    return HttpResponse(_count(to))


@route_limits(query_seconds=3600)
def patient(request, to):
    return HttpResponse(_count(to))


@route_limits(query_seconds=0.01)
def export(request, to):
    return StreamingHttpResponse(_count(to) * 2**20 for _ in range(1))


urlpatterns = [
    *usual,
    path("upload", upload),
    *(path(f"{view.__name__}/<int:to>", view) for view in (hurried, patient, export)),
]
