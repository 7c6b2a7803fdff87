"""Our full size, with a limited key, takedowns and a block list in force, and metrics on."""

import json
from collections import Counter, defaultdict
from contextlib import contextmanager

from benchmarks.compare import seeds, usage
from benchmarks.compare.articles import PHOTO_SIZE
from benchmarks.compare.client import Endpoint
from benchmarks.compare.figures import OURS
from benchmarks.compare.services import Service
from tests.support.processes import free_port
from tests.support.stack import Stack

FETCHES_PER_MINUTE = 1_000_000
LISTED_ENTRIES = 20_000
ROLE_OF_PART = {"cache": "redis", "broker": "redis"}


class MeteredStack(Stack):
    def add(self, name, *arguments, env=None, **options):
        env = (env or self.env) | {"LINKCARD_METRICS_PORT": str(free_port())}
        return super().add(name, *arguments, env=env, **options)


class Linkcard(Service):
    name = OURS
    route = "/api/v1/preview?wait=15&url="

    def __init__(self, stack, profiler):
        self.stack = stack
        self._profiler = profiler
        self.key = stack.create_key("benchmark", "--fetches-per-minute", FETCHES_PER_MINUTE)
        self.endpoint = Endpoint(stack.ports[0], (f"Authorization: Bearer {self.key}",))
        self.call("take_down_some")
        seeds.write_block_list(path := stack.folder / "usual.txt", LISTED_ENTRIES)
        stack.run("block_list", "add", "usual", path, "--minutes", 24 * 60)
        stack.run("block_list", "sync")

    def shows(self, answer, article):
        image = answer["image"] or {}
        has_photo = (image.get("width"), image.get("height")) == PHOTO_SIZE
        seen = (answer["status"], answer["title"], has_photo)
        return seen == ("ready", article.title, article.has_photo)

    def is_illustrated(self, answer):
        return bool(answer["status"] == "ready" and answer["title"] and answer["image"])

    def call(self, function, *arguments, module="inside"):
        """Runs a function of that module with the service's settings, and gives its result."""
        imports = f"import json; from benchmarks.compare import {module}"
        code = f"{imports}; print(json.dumps({module}.{function}(*{arguments!r})))"
        return json.loads(self.stack.python(code))

    def cache_hits(self):
        with self.stack.parts["cache"].client() as cache:
            return cache.info("stats")["keyspace_hits"]

    def cache_bytes(self, pattern):
        """The size of one cache entry whose key matches, including Redis's overhead."""
        with self.stack.parts["cache"].client() as cache:
            return cache.memory_usage(next(cache.scan_iter(pattern, count=1000)))

    def row_bytes(self, table):
        """The size of a row, including its share of the indexes."""
        [(size, rows)] = self.stack.sql(
            f"SELECT pg_total_relation_size('{table}'), count(*) FROM {table}"
        )
        return size / rows

    def packed_bytes(self, url_pattern):
        """The mean size of what these cards' rows hold of their pages."""
        query = "SELECT avg(length(packed))::float FROM previews_card WHERE url LIKE %s"
        return self.stack.sql(query, url_pattern)[0][0]

    def pids(self):
        found = defaultdict(list)
        for role, process in self._parts():
            parent, *children = process.family()
            found[role].append(parent)
            found["decoders" if role == "fetch" else role] += children
        return dict(found)

    def cpu_seconds(self):
        spent = Counter()
        for role, process in self._parts():
            own = usage.own_seconds(process.pid)
            spent[role] += own
            spent["decoders" if role == "fetch" else role] += usage.family_seconds(process) - own
        return dict(spent)

    def observed(self):
        return self._profiler.watching(self.pids())

    def _parts(self):
        for name, process in self.stack.parts.items():
            yield ROLE_OF_PART.get(name, name.rstrip("0123456789")), process


@contextmanager
def running(profiler):
    with MeteredStack("full") as stack:
        yield Linkcard(stack, profiler)
