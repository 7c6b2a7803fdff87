"""Settings of the API's description, and of calls from other origins."""

import re

from settings import common
from settings import environment as env

SPECTACULAR_SETTINGS = {
    "TITLE": "Linkcard",
    "DESCRIPTION": "Preview cards for any link, and short links that carry them.",
    "VERSION": common.VERSION,
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SORT_OPERATIONS": False,
    "SORT_OPERATION_PARAMETERS": lambda parameter: not parameter.get("required"),
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SERVE_INCLUDE_SCHEMA": False,
    # Without the default hook, choices stay with their fields and so need no names.
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
}

_origins = [origin.lower().rstrip("/") for origin in env.words("LINKCARD_CORS_ORIGINS")]
CORS_ALLOW_ALL_ORIGINS = "*" in _origins
CORS_ALLOWED_ORIGINS = [origin for origin in _origins if origin != "*"]
CORS_URLS_REGEX = r"^/(api/v1/|api/schema|compat/|oembed$|k/)"
CORS_ALLOW_HEADERS = [
    *("authorization", "content-type", "user-agent"),
    *("idempotency-key", "x-api-key", "x-end-user", "x-request-id"),
    "x-requested-with",  # Editor.js always sends it.
]
CORS_EXPOSE_HEADERS = ["Allow", "Retry-After", "WWW-Authenticate", "X-Request-ID"]

for _origin in CORS_ALLOWED_ORIGINS:
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/?#@*]+", _origin):
        env.refuse(
            "LINKCARD_CORS_ORIGINS",
            f"must be * or list origins like https://app.example, not {_origin!r}",
        )
