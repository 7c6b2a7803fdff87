"""TLS sessions, with which a new connection to a site skips the exchange of certificates."""

import ssl
import threading

from cachetools import TTLCache

# A session is stored only by a handshake that verified the site, so this bounds that check's age.
SECONDS = 600
MAX_SITES = 1000

Key = tuple[ssl.SSLContext, str, int]  # What the site was verified by, its host and its port.

_sessions: TTLCache[Key, ssl.SSLSession | None] = TTLCache(MAX_SITES, ttl=SECONDS)
_lock = threading.Lock()


def find(key: Key) -> ssl.SSLSession | None:
    with _lock:
        return _sessions.get(key)


def note(key: Key, connection: ssl.SSLObject) -> None:
    """Store the session of a site's second full handshake. Call it once the site has answered.

    Copying a session out costs half of what resuming saves, and many sites are seen only once.
    """
    if connection.session_reused:
        return
    with _lock:
        is_known = key in _sessions
    session = connection.session if is_known else None
    with _lock:
        _sessions[key] = session
