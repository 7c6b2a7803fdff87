"""Reads certificates that strangers sent. Whether to trust one is left to OpenSSL."""

import re
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

_MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    UnsupportedAlgorithm,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.UnsupportedGeneralNameType,
)
_MAX_IN_BUNDLE = 10


def issuer_addresses(der: bytes) -> list[str]:
    """Where the certificate says that its issuer's is (Authority Information Access)."""
    try:
        extensions = x509.load_der_x509_certificate(der).extensions
        access = extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    except (*_MALFORMED, x509.ExtensionNotFound):
        return []
    return [
        each.access_location.value
        for each in access
        if each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        and isinstance(each.access_location, x509.UniformResourceIdentifier)
    ]


def issuer_in(file: bytes, der: bytes) -> bytes | None:
    """The intermediate in a DER, PEM or PKCS #7 file that signed `der`. Never a root."""
    for candidate in _certificates_in(file)[:_MAX_IN_BUNDLE]:
        with suppress(*_MALFORMED, InvalidSignature):
            x509.load_der_x509_certificate(der).verify_directly_issued_by(candidate)
            if _letters(candidate.subject) != _letters(candidate.issuer):
                return candidate.public_bytes(Encoding.DER)
    return None


def _certificates_in(file: bytes) -> list[x509.Certificate]:
    with suppress(*_MALFORMED):
        return [x509.load_der_x509_certificate(file)]
    with suppress(*_MALFORMED):
        return x509.load_pem_x509_certificates(file)
    with suppress(*_MALFORMED):
        return pkcs7.load_der_pkcs7_certificates(file)
    return []


def _letters(name: x509.Name) -> list[str]:
    """A name, compared more loosely than OpenSSL compares them.

    OpenSSL ignores case, spacing and string types, and takes a certificate in its store for a
    root if subject and issuer are then equal.
    """
    return sorted(re.sub("[^0-9A-Za-z]", "", str(part.value)).lower() for part in name)
