"""The upper bound: nginx serving one of our responses from memory, for every request."""

import re
from contextlib import contextmanager

from benchmarks.compare.services import Service
from benchmarks.compare.services.nginx import Nginx


class Limit(Service):
    name = "nginx"

    def __init__(self, process, endpoint):
        self.processes = {"server": process}
        self.endpoint = endpoint._replace(port=process.port)


@contextmanager
def repeating(response, endpoint):
    """It gets the same request headers as `endpoint`, which gave `response`."""
    if location := re.search(rb"(?i)\r\nlocation: *(\S+)", response.head):
        server = f"add_header Cache-Control no-store; return 302 {_quoted(location[1])};"
    else:
        server = f"default_type application/json; return 200 {_quoted(response.body)};"
    with Nginx(server) as process:
        yield Limit(process, endpoint)


def _quoted(text):
    return "'{}'".format(re.sub(r"['\\]", r"\\\g<0>", text.decode()))
