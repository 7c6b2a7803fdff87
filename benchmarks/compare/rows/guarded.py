"""A fetch as it is in production. The other rows use plain HTTP and no proxy, for every service."""

from contextlib import contextmanager
from functools import partial

import trustme

from benchmarks.compare import costs, figures, sites
from benchmarks.compare.figures import OURS, Result
from benchmarks.compare.rows.new_links import saturate
from tests.support.processes import free_port, is_listening
from tests.support.stack import SECRETS

DIRECT = "plain and direct"


def page(bench):
    ours, authority = bench.linkcard, trustme.CA()

    def cost_of(site):
        run = partial(saturate, ours, site, photo_share=0, seconds=2)
        return costs.in_turns({ours: run}, bench.rounds)[OURS]

    direct = cost_of(bench.site)
    with (
        sites.FastSite(authority) as site,
        authority.cert_pem.tempfile() as bundle,
        _behind_proxy(ours.stack, bundle),
    ):
        spent = {OURS: cost_of(site), DIRECT: direct}
        facts = {"proxy_megabytes": ours.megabytes()["proxy"]}
    return Result([figures.cpu(spent, unit="ms")], spent, facts)


@contextmanager
def _behind_proxy(stack, bundle):
    port, usual = free_port(), stack.parts["fetch0"]
    isolated = {name: value for name, value in stack.env.items() if name not in SECRETS}
    env = {"LINKCARD_EGRESS_PROXY": f"http://127.0.0.1:{port}", "LINKCARD_CA_BUNDLE": bundle}
    usual.stop()
    try:
        command = ("egress_proxy", "--port", port)
        stack.add("proxy", *command, env=isolated, is_ready=lambda: is_listening(port))
        stack.add_worker("fetch0", "fetch", env=env)
        stack.parts["proxy"].wait_until_ready()
        yield stack.parts["fetch0"].wait_until_ready()
        stack.parts["fetch0"].stop()
    finally:
        stack.parts.pop("proxy").close()
        stack.parts["fetch0"].close()
        stack.parts["fetch0"] = usual
        usual.start()
