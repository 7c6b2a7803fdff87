"""The TLS settings: what browsers accept, always verified up to a trusted root."""

import functools
import ssl

import certifi

from fetcher.failures import FetchError

# Python's own list lacks RSA key exchange and CBC with SHA-1, which are all that some sites offer.
CIPHERS = "@SECLEVEL=2:ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:DHE+AES:RSA+AES:!aNULL:!aDSS:!AESCCM"
OP_LEGACY_SERVER_CONNECT = 0x4  # Accept a site without RFC 5746. `ssl` names it from Python 3.12.
# OpenSSL's verification errors for a chain that ends before it reaches a root.
MISSING_ISSUER_CODES = (2, 20, 21)

Intermediates = tuple[bytes, ...]  # Certificates in DER.


class MissingIssuer(FetchError):
    """The site's certificate could not be verified, because its issuer's is not at hand."""


def context(extra_authorities: str | None, intermediates: Intermediates = ()) -> ssl.SSLContext:
    """A verifying context. No intermediate may be self-issued, or it would count as a root."""
    if intermediates:
        return _context_with(extra_authorities, intermediates)
    return _usual_context(extra_authorities)


@functools.cache
def unverified_context() -> ssl.SSLContext:
    """For reading a site's certificate. No request may be sent over such a connection."""
    made = _new_context()
    made.check_hostname, made.verify_mode = False, ssl.CERT_NONE
    return made


@functools.cache  # Loading the CA certificates costs more than many fetches do.
def _usual_context(extra_authorities: str | None) -> ssl.SSLContext:
    return _trusting(extra_authorities)


@functools.lru_cache(maxsize=16)
def _context_with(extra_authorities: str | None, intermediates: Intermediates) -> ssl.SSLContext:
    made = _trusting(extra_authorities)
    made.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN  # So only a self-signed one ends a chain.
    made.load_verify_locations(cadata=b"".join(intermediates))
    return made


def _trusting(extra_authorities: str | None) -> ssl.SSLContext:
    made = _new_context()
    made.load_verify_locations(certifi.where())
    if extra_authorities:
        made.load_verify_locations(extra_authorities)
    return made


def _new_context() -> ssl.SSLContext:
    made = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    made.minimum_version = ssl.TLSVersion.TLSv1_2
    made.hostname_checks_common_name = False
    made.options |= OP_LEGACY_SERVER_CONNECT
    made.set_ciphers(CIPHERS)
    made.set_alpn_protocols(["http/1.1"])
    return made
