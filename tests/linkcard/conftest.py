import json

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import free_port, is_listening
from tests.support.stack import Stack


class WatchedStack(Stack):
    """The full size behind our proxy, with two web workers, and all the metrics and logs on."""

    def __init__(self):
        self.metrics_ports = {}
        self.proxy_port = free_port()
        proxy = f"http://127.0.0.1:{self.proxy_port}"
        super().__init__(
            "full", env={"LINKCARD_LOG_LEVEL": "debug", "LINKCARD_EGRESS_PROXY": proxy}
        )

    def start(self):
        command = ("egress_proxy", "--port", self.proxy_port)
        proxy = self.add("proxy", *command, is_ready=lambda: is_listening(self.proxy_port))
        super().start()
        proxy.wait_until_ready()
        return self

    def add(self, name, *arguments, env=None, **options):
        port = self.metrics_ports[name] = free_port()
        env = (env or self.env) | {"LINKCARD_METRICS_PORT": str(port)}
        return super().add(name, *arguments, env=env, **options)

    def add_web(self, name, port):
        return super().add_web(name, port, "--workers", "2")

    def ask_side_port(self, part, path):
        return self.get(f"http://127.0.0.1:{self.metrics_ports[part]}{path}", key="")

    def families(self, part):
        try:
            return list(text_string_to_metric_families(self.ask_side_port(part, "/metrics").text))
        except requests.ConnectionError:
            return []

    def total(self, part, name, /, **labels):
        samples = (sample for family in self.families(part) for sample in family.samples)
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    def lines(self, part, **facts):
        """Fails if any line of the part's log is not JSON."""
        whole, _, _ = self.parts[part].log.rpartition("\n")
        lines = [json.loads(line) for line in whole.splitlines()]
        return [line for line in lines if facts.items() <= line.items()]


@pytest.fixture(scope="package")
def watched():
    with WatchedStack() as stack:
        yield stack
