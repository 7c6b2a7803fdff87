"""Completes the chain of a site that leaves out intermediate certificates, as browsers do."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress

from cachetools import TTLCache

from fetcher import urls
from fetcher.egress.tls import Intermediates
from fetcher.failures import FetchError

MAX_INTERMEDIATES = 3
MAX_ADDRESSES = 2  # Tried for each certificate.
MAX_FILE_BYTES = 64 * 1024
CACHE_BYTES = 2 * 2**20

Download = Callable[[str], bytes]

# A site's intermediates serve that site alone, so that none can spoil another's chain.
_of_site: TTLCache[str, Intermediates] = TTLCache(
    CACHE_BYTES, ttl=3600, getsizeof=lambda chain: sum(map(len, chain))
)
_files: TTLCache[str, bytes] = TTLCache(CACHE_BYTES, ttl=24 * 3600, getsizeof=len)
_lock = threading.Lock()


def known_for(site: str) -> Intermediates:
    """The intermediates with which the site's certificate was last verified."""
    with _lock:
        return _of_site.get(site, ())


def remember(site: str, intermediates: Intermediates) -> None:
    with _lock:
        _of_site[site] = intermediates


def forget(site: str) -> None:
    with _lock:
        _of_site.pop(site, None)


def chains_above(certificate: bytes, download: Download) -> Iterator[Intermediates]:
    """The certificate's issuer, then that with its own issuer, and so on."""
    chain: Intermediates = ()
    while len(chain) < MAX_INTERMEDIATES and (issuer := _issuer_of(certificate, download)):
        chain, certificate = (*chain, issuer), issuer
        yield chain


def _issuer_of(certificate: bytes, download: Download) -> bytes | None:
    from fetcher.egress.tls import certificates  # Few sites need it, and its library is large.

    stated = certificates.issuer_addresses(certificate)
    addresses = [url for each in stated if (url := urls.resolve(each, "about:blank"))]
    for address in addresses[:MAX_ADDRESSES]:
        with _lock:
            cached = _files.get(address, b"")
        if issuer := certificates.issuer_in(cached, certificate):
            return issuer
        with suppress(FetchError):
            if issuer := certificates.issuer_in(download(address), certificate):
                with _lock:
                    _files[address] = issuer
                return issuer
    return None
