"""How our requests say who we are: the User-Agent, and Web Bot Auth signatures (RFC 9421).

The trusted side signs each request as it leaves its queue. A worker never has the key, and what
it gets is good for one host and for as long as its slot.
"""

import base64
import functools
import hashlib
import json
import secrets
import time

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings
from msgspec.structs import replace

from fetcher import urls
from fetcher.jobs.messages import WorkerRequest

BOT_PAGE = "/bot"
DIRECTORY_SECONDS = 3600
CLOCK_SKEW_SECONDS = 30


def user_agent() -> str:
    address = settings.LINKCARD_PUBLIC_URL + BOT_PAGE  # `serve` may set it after the settings load.
    return str(settings.LINKCARD_USER_AGENT.replace("{bot_page}", address))


def signed(order: WorkerRequest) -> WorkerRequest:
    """The request with signatures, if there is a key. Each redirect then returns for its own."""
    if not settings.LINKCARD_BOT_KEY or order.journey.step == "render":
        return order
    url = urls.parse(order.journey.url)
    addresses = [url.href, *([f"{url.origin}/robots.txt"] if order.obey_robots else [])]
    signatures = {address: _request_headers(url.host) for address in addresses}
    return replace(order, signatures=signatures, report_every_hop=True)


def directory() -> tuple[dict[str, object], dict[str, str]]:
    """The public key as a JSON Web Key Set, and the headers that prove that it is this host's."""
    covered = {'"@authority";req': urls.parse(settings.LINKCARD_PUBLIC_URL).host}
    headers = _signature(covered, "http-message-signatures-directory", DIRECTORY_SECONDS)
    return {"keys": [_public_key() | {"kid": _thumbprint()}]}, headers


def _request_headers(authority: str) -> dict[str, str]:
    agent = f'"{settings.LINKCARD_PUBLIC_URL}"'
    covered = {'"@authority"': authority, '"signature-agent"': agent}
    seconds = settings.LINKCARD_SLOT_SECONDS + CLOCK_SKEW_SECONDS
    return {"Signature-Agent": agent, **_signature(covered, "web-bot-auth", seconds)}


def _signature(covered: dict[str, str], tag: str, seconds: int) -> dict[str, str]:
    now = int(time.time())
    parameters = (
        f'({" ".join(covered)});created={now};expires={now + seconds};keyid="{_thumbprint()}";'
        f'alg="ed25519";nonce="{_base64(secrets.token_bytes(64))}";tag="{tag}"'
    )
    lines = covered | {'"@signature-params"': parameters}
    base = "\n".join(f"{name}: {value}" for name, value in lines.items())
    signature = _private_key(settings.LINKCARD_BOT_KEY).sign(base.encode())
    return {"Signature-Input": f"sig1={parameters}", "Signature": f"sig1=:{_base64(signature)}:"}


def _public_key() -> dict[str, str]:
    raw = _private_key(settings.LINKCARD_BOT_KEY).public_key().public_bytes_raw()
    return {"crv": "Ed25519", "kty": "OKP", "x": _base64_for_urls(raw)}


def _thumbprint() -> str:
    """The key's id, by RFC 7638."""
    canonical = json.dumps(_public_key(), sort_keys=True, separators=(",", ":"))
    return _base64_for_urls(hashlib.sha256(canonical.encode()).digest())


@functools.cache
def _private_key(raw: bytes) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(raw)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _base64_for_urls(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
