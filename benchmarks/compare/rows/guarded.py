"""A fetch as it is in production. The other rows use plain HTTP and no proxy, for every service."""

from contextlib import contextmanager
from functools import partial

from benchmarks.compare import costs, figures, sites
from benchmarks.compare.figures import Result, Target
from benchmarks.compare.rows.new_links import saturate
from tests.support.processes import free_port


def page(bench):
    """Iframely speaks TLS too, but has no proxy to pass."""
    ours = bench.linkcard
    with sites.FastSite(tls=True) as site, _behind_proxy(ours.stack):
        runs = {
            service: partial(saturate, service, site, photo_share=0, seconds=2)
            for service in (ours, *bench.iframely)
        }
        spent = costs.in_turns(runs, bench.rounds)
        facts = {"proxy_megabytes": ours.megabytes()["proxy"]}
    return Result([figures.cpu(spent, Target(1, "Iframely"), "ms")], spent, facts)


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
