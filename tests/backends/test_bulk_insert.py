import json
import random

AWKWARD = ['"', "\\", "{", "}", "[", "]", ",", " ", "'", "%s", "\n", "\x01", "NULL", "null", "é…🙂"]
READ_BACK = """
import json
from backends.db import bulk_insert
for texts in {columns!r}:
    rows = bulk_insert.run("{{rows}}", enumerate(texts), number="bigint", text="text")
    print(json.dumps([text for _, text in rows]))
"""


def test_any_text_reaches_the_database_unchanged(stack):
    chance = random.Random(1)
    mixed = ["".join(chance.choices(AWKWARD, k=chance.randrange(4))) for _ in range(100)]
    columns = [*([text, "", None] for text in AWKWARD), mixed]
    printed = stack.python(READ_BACK.format(columns=columns))
    assert list(map(json.loads, printed.splitlines())) == columns
