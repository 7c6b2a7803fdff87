"""TLS sessions, with which a new connection to a site skips the exchange of certificates."""

import ssl
import threading
from dataclasses import dataclass

from cachetools import TTLCache

SECONDS = 600  # From a site's first handshake, so no session rests on an older verification.
MAX_SITES = 1000

Key = tuple[ssl.SSLContext, str, int]  # What the site is verified by, its host and its port.


@dataclass
class SiteSession:
    """Keeps the session of a site's second handshake, for as long as the site accepts it.

    Copying a session in or out costs half of what resuming saves, and many sites are seen once.
    """

    session: ssl.SSLSession | None = None
    handshakes: int = 0

    def note(self, connection: ssl.SSLObject, offered: ssl.SSLSession | None) -> None:
        """Call it once the site has answered, because TLS 1.3 sends its ticket that late."""
        self.handshakes += 1
        if self.handshakes == 2:
            self.session = connection.session
        elif offered and not connection.session_reused:
            self.session = None


_sites: TTLCache[Key, SiteSession] = TTLCache(MAX_SITES, ttl=SECONDS)
_lock = threading.Lock()


def of(key: Key) -> SiteSession:
    with _lock:
        return _sites.setdefault(key, SiteSession())
