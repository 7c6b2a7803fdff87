"""Pages that set their tags by script, rendered in a Chromium that has no network of its own."""

import asyncio
from collections.abc import Callable, Mapping

from django.core.exceptions import ImproperlyConfigured

from fetcher import urls
from fetcher.failures import Failure, FetchError


def render_page(
    url: str,
    *,
    headers: Mapping[str, str],
    seconds: float,
    may_request: Callable[[str], bool] | None = None,
) -> tuple[str, bytes]:
    """Return the final URL and the UTF-8 HTML after scripts have run. Raises FetchError.

    The `seconds` start after the browser's launch. On timeout, the page is returned as it is then.
    `may_request` is called for every URL, on other threads, and may raise a FetchError.
    """
    try:
        from fetcher.headless.browser import render
    except ModuleNotFoundError as error:
        raise ImproperlyConfigured("Rendering pages needs linkcard[headless].") from error
    if not urls.resolve(url, url):
        raise FetchError(Failure.UNREADABLE, "Only web addresses are rendered.")
    return asyncio.run(render(url, headers, seconds, may_request or (lambda _: True)))
