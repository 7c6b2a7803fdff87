"""One guarded POST to a webhook's receiver, of whose answer only the status is read."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

from fetcher.egress import resolver, wire
from fetcher.egress.limits import Deadline, TransferLimits
from fetcher.egress.target import RequestTarget
from fetcher.egress.upstream import Upstream

# On CONNECT, asks our proxy to apply the webhooks' address policy in place of the previews'.
WEBHOOK_HEADER = "X-Linkcard-Webhook"


def post(url: str, headers: Mapping[str, str], body: bytes, deadline: Deadline) -> int:
    """Returns the status. Follows no redirect, and raises only FetchError."""
    with wire.as_fetch_errors(), ExitStack() as opened:
        target = RequestTarget.of(url)
        connection = _connect(target, TransferLimits(deadline), opened)
        framing = {"Content-Length": str(len(body)), "Connection": "close"}
        head = {"Host": target.authority, **headers, **framing}
        wire.send_head(connection, f"POST {target.path} HTTP/1.1", head)
        connection.sendall(body)
        with wire.read_head(connection) as answer:
            return answer.status


def _connect(target: RequestTarget, budget: TransferLimits, opened: ExitStack) -> wire.Stream:
    """Through a proxy, plain http is tunnelled too, because our proxy forwards no bodies."""
    policy = resolver.webhook_policy()
    if proxy := Upstream.configured():
        policy.check_unresolved(target.host, target.port)
        proxy = replace(proxy, headers=proxy.headers | {WEBHOOK_HEADER: "1"})
        connection = opened.enter_context(proxy.connect(budget))
        proxy.open_tunnel(connection, target)
    else:
        addresses = resolver.resolve(target.host, budget.deadline)
        policy.check(addresses, target.port)
        connection = opened.enter_context(wire.connect(addresses, target.port, budget))
    return wire.start_tls(connection, target.host) if target.secure else connection
