"""A TLS 1.2 server that sends no extensions. OpenSSL's always announces secure renegotiation."""

import hashlib
import hmac
import os

from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tests.support.sites import Site

CHANGE_CIPHER, HANDSHAKE, DATA = 20, 22, 23
VERSION = b"\x03\x03"
RSA_WITH_AES_128_GCM = b"\x00\x9c"


class BareTLSSite(Site):
    """Answers any request with `response`, once `issued` holds a certificate with an RSA key."""

    issued = response = None

    def _serve(self, connection):
        with connection, connection.makefile("rb") as stream:
            self._talk(connection.sendall, lambda: stream.read(int.from_bytes(stream.read(5)[3:])))

    def _talk(self, send, receive):
        hello, server_random = receive(), os.urandom(32)
        client_random = hello[6:38]
        greeting = (
            _message(2, VERSION + server_random + b"\0" + RSA_WITH_AES_128_GCM + b"\0")
            + _message(11, _sized(_sized(self.issued.der)))
            + _message(14, b"")
        )
        send(_record(HANDSHAKE, greeting))
        key_exchange = receive()
        secret = self.issued.key.decrypt(key_exchange[6:], PKCS1v15())
        master = _expand(secret, b"master secret" + client_random + server_random)[:48]
        keys = _expand(master, b"key expansion" + server_random + client_random)
        _, finished = receive(), receive()
        finished = AESGCM(keys[:16]).decrypt(
            keys[32:36] + finished[:8], finished[8:], _label(0, HANDSHAKE, 16)
        )
        transcript = hashlib.sha256(hello + greeting + key_exchange + finished).digest()
        proof = _message(20, _expand(master, b"server finished" + transcript)[:12])
        send(_record(CHANGE_CIPHER, b"\x01") + _encrypted(keys, 0, HANDSHAKE, proof))
        receive()
        send(_encrypted(keys, 1, DATA, self.response))


def _sized(data):
    return len(data).to_bytes(3) + data


def _message(kind, data):
    return bytes([kind]) + _sized(data)


def _record(kind, data):
    return bytes([kind]) + VERSION + len(data).to_bytes(2) + data


def _label(sequence, kind, length):
    return sequence.to_bytes(8) + bytes([kind]) + VERSION + length.to_bytes(2)


def _encrypted(keys, sequence, kind, data):
    nonce, label = sequence.to_bytes(8), _label(sequence, kind, len(data))
    return _record(kind, nonce + AESGCM(keys[16:32]).encrypt(keys[36:40] + nonce, data, label))


def _expand(secret, seed):
    """The first 64 bytes of TLS 1.2's pseudorandom function."""
    first = hmac.digest(secret, seed, "sha256")
    second = hmac.digest(secret, first, "sha256")
    return b"".join(hmac.digest(secret, each + seed, "sha256") for each in (first, second))
