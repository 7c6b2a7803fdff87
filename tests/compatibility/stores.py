"""Copies a stack's stores to text files, and back into empty stores."""

import base64
import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import psycopg

from tests.support.processes import program

VERSION_DIGITS = 16  # A cache entry starts with its version, and msgpack follows.


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", "utf-8")


def save_data(stack, folder):
    """The database as SQL, the images, and the embedded size's secret."""
    shutil.copytree(stack.folder / "images", folder / "data/images")
    if stack.size == "full":
        command = [program("pg_dump"), "--inserts", "--no-owner", stack.env["DATABASE_URL"]]
        dump = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
        dump = re.sub(r"(?m)^(--.*|\\.*|)\n", "", dump)  # Comments, and commands of psql's own.
    else:
        shutil.copy(stack.folder / "secret_key", folder / "data")
        # `iterdump` cannot write a virtual table, and `migrate` builds this one again.
        stack.python("from shortlinks.models import search; search.INDEX.drop()")
        with closing(sqlite3.connect(stack.folder / "linkcard.sqlite3")) as database:
            dump = "".join(f"{statement}\n" for statement in database.iterdump())
    (folder / "database.sql").write_text(dump, "utf-8")


def load_data(stack, folder, shift):
    shutil.copytree(folder / "data", stack.folder, dirs_exist_ok=True)
    dump = shift.text((folder / "database.sql").read_text("utf-8"))
    if stack.size == "full":
        with psycopg.connect(stack.env["DATABASE_URL"]) as database:
            database.execute(dump)
    else:
        with closing(sqlite3.connect(stack.folder / "linkcard.sqlite3")) as database:
            database.executescript(dump)


def save_cache(client, folder):
    keys = sorted([*client.keys("card:*"), *client.keys("link:*")])
    entries = {key.decode(): client.get(key) or b"" for key in keys}
    write_json(
        folder / "cache.json",
        {
            key: base64.b64encode(value).decode()
            for key, value in entries.items()
            if value[VERSION_DIGITS:]  # The rest are tombstones, which last for seconds.
        },
    )


def cache_entries(folder, shift):
    recorded = json.loads((folder / "cache.json").read_bytes())
    entries = {key: base64.b64decode(value) for key, value in recorded.items()}
    return {
        key: value[:VERSION_DIGITS] + shift.msgpack(value[VERSION_DIGITS:])
        for key, value in entries.items()
    }


def save_broker(client, folder):
    """`client` must decode its responses."""
    readers = {
        "string": client.get,
        "hash": client.hgetall,
        "set": lambda key: sorted(client.smembers(key)),
        "zset": lambda key: dict(client.zrange(key, 0, -1, withscores=True)),
        "list": lambda key: list(map(_without_host_name, client.lrange(key, 0, -1))),
    }
    kinds = {key: client.type(key) for key in sorted(client.keys()) if client.ttl(key) == -1}
    write_json(
        folder / "broker.json", {key: [kind, readers[kind](key)] for key, kind in kinds.items()}
    )


def load_broker(client, folder, shift):
    writers = {
        "string": client.set,
        "hash": lambda key, fields: client.hset(key, mapping=fields),
        "set": lambda key, members: client.sadd(key, *members),
        "zset": lambda key, scores: client.zadd(
            key, {member: shift.number(score, per_second=1000) for member, score in scores.items()}
        ),
        "list": lambda key, messages: client.rpush(key, *map(shift.message, messages)),
    }
    for key, (kind, value) in json.loads((folder / "broker.json").read_bytes()).items():
        writers[kind](key, value)


def _without_host_name(message):
    return re.sub(r'("origin": ?"[^"@]*@)[^"]*', r"\1localhost", message)
