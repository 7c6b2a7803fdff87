"""Checks of the proxy, the decoders and the browser. They request no site."""

import asyncio
import os
import socket
from urllib.parse import urlsplit

from django.conf import settings

from fetcher import sandbox
from fetcher.failures import FetchError
from linkcard.doctor.runner import Fault, Risk, cause


def proxy() -> str:
    if not settings.LINKCARD_EGRESS_PROXY:
        raise Risk("Sites are fetched directly. Run egress_proxy and set LINKCARD_EGRESS_PROXY.")
    address = urlsplit(settings.LINKCARD_EGRESS_PROXY)
    try:
        with socket.create_connection((address.hostname, address.port or 80), 3) as connection:
            connection.sendall(b"OPTIONS * HTTP/1.1\r\n\r\n")  # Has no destination.
            answer = connection.recv(16)
    except OSError as error:
        raise Fault(f"{cause(error)}. Start the proxy, or mend LINKCARD_EGRESS_PROXY.") from None
    if not answer.startswith(b"HTTP/"):
        raise Fault("What LINKCARD_EGRESS_PROXY names does not speak HTTP.")
    return "It answers."


def decoders() -> str:
    sandbox.start("fetcher.extraction", "imaging.pipeline")
    try:
        sandbox.run(os.getpid, domain="")
    except FetchError as error:
        raise Fault(f"{cause(error)}. Install the requirements again.") from None
    return "A child process starts and loads them."


def browser() -> str:
    try:
        from fetcher.headless import browser
    except ModuleNotFoundError:
        raise Fault("Install the headless extra: pip install playwright") from None
    return f"Chromium {asyncio.run(browser.version())} starts."
