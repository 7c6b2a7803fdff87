"""Iframely as one Node process, with its in-process cache."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.compare.articles import PHOTO_SIZE
from benchmarks.compare.client import Endpoint
from benchmarks.compare.services import TOOLS, Service
from tests.support.processes import Process, free_port, is_listening
from tests.support.sites import ca_bundle

SERVER = TOOLS / "iframely/node_modules/iframely/server.js"
CONFIGURATION = """
console.log = () => {};  // It has no setting for its log of requests, and we keep none either.
export default {
    baseAppUrl: "http://127.0.0.1",
    CACHE_ENGINE: "node-cache",
    SKIP_IFRAMELY_RENDERS: true,
    WHITELIST_URL: null,  // Or it downloads a list of domains as it starts.
};
"""


class Iframely(Service):
    name = "Iframely"
    route = "/iframely?url="
    cached_links = 1000

    def __init__(self, process, port):
        self.processes = {"server": process}
        self.endpoint = Endpoint(port)

    def shows(self, answer, article):
        has_photo = PHOTO_SIZE in _thumbnail_sizes(answer)
        return answer["meta"]["title"] == article.title and article.has_photo == has_photo

    def is_illustrated(self, answer):
        return "title" in answer["meta"] and any(width for width, _ in _thumbnail_sizes(answer))


def _thumbnail_sizes(answer):
    media = [link.get("media", {}) for link in answer["links"] if "thumbnail" in link["rel"]]
    return {(each.get("width"), each.get("height")) for each in media}


@contextmanager
def running():
    port = free_port()
    env = {"PATH": os.defpath, "NODE_ENV": "production", "HOST": "127.0.0.1", "PORT": str(port)}
    env["NODE_EXTRA_CA_CERTS"] = str(ca_bundle())
    with tempfile.TemporaryDirectory(prefix="linkcard-iframely-") as folder:
        Path(folder, "package.json").write_text('{"type": "module"}')
        Path(folder, "config.js").write_text(CONFIGURATION)
        command = [TOOLS / "node/bin/node", SERVER]
        with Process(command, is_ready=lambda: is_listening(port), cwd=folder, env=env) as process:
            yield Iframely(process, port)
