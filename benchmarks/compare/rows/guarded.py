"""A fetch as it is in production. The other rows use plain HTTP and no proxy, for every service."""

from contextlib import contextmanager
from functools import partial

from benchmarks.compare import costs, figures, sites
from benchmarks.compare.figures import Result, Target
from benchmarks.compare.rows.new_links import saturate
from tests.support.processes import free_port


def busy_sites(bench):
    return _over_tls(bench, is_busy=True)


def new_sites(bench):
    return _over_tls(bench, is_busy=False)


def _over_tls(bench, is_busy):
    """Iframely speaks TLS too, but has no proxy to pass."""
    ours, connections = bench.linkcard, {}

    def run(service):
        before = site.connections()
        outcome = saturate(service, site, photo_share=0, seconds=2)
        connections[service.name] = (site.connections() - before - 1) / outcome.operations
        return outcome

    with sites.FastSite(tls=True, is_busy=is_busy) as site, _behind_proxy(ours.stack):
        runs = {service: partial(run, service) for service in (ours, *bench.iframely)}
        spent = costs.in_turns(runs, bench.size(5, quick=1))
        facts = {"proxy_megabytes": ours.megabytes()["proxy"]}
    found = [
        figures.cpu(spent, Target(1, "Iframely"), "ms"),
        figures.compared("new connections for each page", connections, ""),
    ]
    return Result(found, spent, facts)


@contextmanager
def _behind_proxy(stack):
    port, usual = free_port(), stack.parts["fetch0"]
    env = {"LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{port}"}
    usual.stop()
    try:
        stack.add_proxy(port)
        stack.add_worker("fetch0", "fetch", env=env)
        stack.parts["proxy"].wait_until_ready()
        yield stack.parts["fetch0"].wait_until_ready()
        stack.parts["fetch0"].stop()
    finally:
        stack.parts.pop("proxy").close()
        stack.parts["fetch0"].close()
        stack.parts["fetch0"] = usual
        usual.start()
