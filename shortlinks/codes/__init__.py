"""Generated codes: numbers from a sequence in the database, put through a keyed permutation."""

import hashlib
import secrets

from django.db import connection

ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"  # Without 0, 1, i, l and o.
BASE = len(ALPHABET)
SHORTEST = 7
SPARSENESS = 1000  # Codes grow by a character before one guess in this many could hit.
ROUNDS = 10

TAKE_NUMBERS = """
INSERT INTO shortlinks_codesequence AS sequence (id, key, issued) VALUES (1, %s, %s)
ON CONFLICT (id) DO UPDATE SET issued = sequence.issued + excluded.issued
RETURNING key, issued
"""


def generate(count: int) -> list[str]:
    """Issue new codes. Inside a transaction, this blocks all other callers until it ends."""
    if not count:
        return []
    key, numbers = take_numbers(count)
    return [code_of(number, key) for number in numbers]


def take_numbers(count: int) -> tuple[bytes, range]:
    """Reserve numbers from the sequence. Also returns the key, which the first call creates."""
    with connection.cursor() as cursor:
        cursor.execute(TAKE_NUMBERS, [secrets.token_hex(32), count])
        [(key, issued)] = cursor.fetchall()
    return bytes.fromhex(key), range(issued - count, issued)


def was_generated(code: str) -> bool:
    """Whether the sequence has given out this code, which consists of `ALPHABET`."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT key, issued FROM shortlinks_codesequence")
        sequences = cursor.fetchall()
    scrambled = sum(ALPHABET.index(letter) * BASE**place for place, letter in enumerate(code))
    return any(
        _unpermute(scrambled, len(code), bytes.fromhex(key)) < issued for key, issued in sequences
    )


def code_of(number: int, key: bytes) -> str:
    length = SHORTEST
    while number >= BASE**length // SPARSENESS:
        length += 1
    scrambled = permute(number, length, key)
    return "".join(ALPHABET[scrambled // BASE**place % BASE] for place in range(length))


def permute(number: int, length: int, key: bytes) -> int:
    """A Feistel network over numbers of `length` digits. It is reversible, so none collide."""
    high_size, low_size = _halves(length)
    for step in range(ROUNDS):
        high, low = divmod(number, low_size)
        number = low * high_size + (high + _noise(length, step, low, key)) % high_size
    return number


def _unpermute(number: int, length: int, key: bytes) -> int:
    high_size, low_size = _halves(length)
    for step in reversed(range(ROUNDS)):
        low, mixed = divmod(number, high_size)
        number = (mixed - _noise(length, step, low, key)) % high_size * low_size + low
    return number


def _halves(length: int) -> tuple[int, int]:
    return BASE ** (length // 2), BASE ** (length - length // 2)


def _noise(length: int, step: int, low: int, key: bytes) -> int:
    noise = hashlib.blake2b(b"%d %d %d" % (length, step, low), key=key, digest_size=16)
    return int.from_bytes(noise.digest())
