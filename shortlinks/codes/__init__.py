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


def code_of(number: int, key: bytes) -> str:
    length = SHORTEST
    while number >= BASE**length // SPARSENESS:
        length += 1
    scrambled = permute(number, length, key)
    return "".join(ALPHABET[scrambled // BASE**place % BASE] for place in range(length))


def permute(number: int, length: int, key: bytes) -> int:
    """A Feistel network over numbers of `length` digits. It is reversible, so none collide."""
    high_size: int = BASE ** (length // 2)
    low_size: int = BASE ** (length - length // 2)
    for step in range(ROUNDS):
        high, low = divmod(number, low_size)
        noise = hashlib.blake2b(b"%d %d %d" % (length, step, low), key=key, digest_size=16)
        number = low * high_size + (high + int.from_bytes(noise.digest())) % high_size
    return number
