"""The OpenAPI description, and Swagger UI to browse it. Neither holds a secret."""

import functools
import json

from django.http import HttpRequest, HttpResponse
from drf_spectacular.generators import SchemaGenerator
from rest_framework.utils.encoders import JSONEncoder

from backends.web.csp import render_strictly
from backends.web.methods import read_only


@read_only
def page(request: HttpRequest) -> HttpResponse:
    return render_strictly(request, "playground/api_docs.html", {})


@read_only
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_description(), content_type="application/json")


@functools.cache  # The route is public, and generating the schema is slow.
def _description() -> str:
    description = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return json.dumps(description, cls=JSONEncoder, indent=2)
