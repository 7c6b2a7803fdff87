"""The settings with which fetches present themselves to sites."""

import base64
import re

from settings import environment as env


def header(name: str, default: str) -> str:
    value = env.text(name, default)
    if not (value.isascii() and value.isprintable()):
        env.refuse(name, "must be plain ASCII on one line")
    return value


def contact(name: str) -> str:
    """A mail address or a page, as a link's target."""
    value = env.text(name).removeprefix("mailto:")
    if re.fullmatch(r"[^@\s:/]+@[^@\s:/]+", value):
        return f"mailto:{value}"
    if value and not re.fullmatch(r"https?://\S+", value):
        env.refuse(name, "must be a mail address, or a URL that starts with https://")
    return value


def signing_key(name: str, public_url: str) -> bytes:
    """The 32 bytes of an Ed25519 key, from PEM with or without its first and last line."""
    if not (text := env.text(name)):
        return b""
    from cryptography.exceptions import UnsupportedAlgorithm  # Most installations never need these.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.serialization import load_der_private_key

    try:
        key = load_der_private_key(
            base64.b64decode(re.sub(r"-----[A-Z ]+-----|\\n", "", text)), None
        )
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        env.refuse(name, "must be a key as `openssl genpkey -algorithm ed25519` prints it")
    if not public_url.startswith("https:"):
        env.refuse(name, "needs an https LINKCARD_PUBLIC_URL, where sites find the public key")
    return key.private_bytes_raw()
