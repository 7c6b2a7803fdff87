"""Secrets and signatures as Standard Webhooks defines them."""

import base64
import hmac
import secrets
import time

PREFIX = "whsec_"


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def headers_for(secret: str, event_id: int, body: bytes) -> dict[str, str]:
    timestamp = int(time.time())
    key = base64.b64decode(secret.removeprefix(PREFIX))
    signature = hmac.digest(key, b"%d.%d.%b" % (event_id, timestamp, body), "sha256")
    return {
        "webhook-id": str(event_id),
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
