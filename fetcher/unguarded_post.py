"""POSTs to a URL from the operator's settings, without applying the address policy.

Never pass it a URL that a user or a page chose.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests

TIMEOUT_SECONDS = (3, 10)
MAX_ANSWER_BYTES = 2**16


class PostFailed(Exception):
    pass


def post(url: str, body: dict[str, Any], token: str = "") -> None:
    """POST JSON, and raise unless the status is 2xx. Follows no redirect and reads no body."""
    with _posted(url, body, token):
        pass


def ask(url: str, body: dict[str, Any], token: str = "") -> bytes:
    """Like `post`, but return the response body, truncated to `MAX_ANSWER_BYTES`."""
    with _posted(url, body, token) as response:
        return response.raw.read(MAX_ANSWER_BYTES, decode_content=True)


@contextmanager
def _posted(url: str, body: dict[str, Any], token: str) -> Iterator[requests.Response]:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = requests.Request("POST", url, json=body, headers=headers).prepare()
    adapter = requests.adapters.HTTPAdapter()
    try:
        with adapter.send(request, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if not 200 <= response.status_code < 300:
                raise PostFailed(f"The webhook answered {response.status_code}.")
            yield response
    finally:
        adapter.close()
