"""Decides which IP addresses and ports may be fetched. Pure; used by the adapter and the proxy."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from fetcher.failures import Failure, FetchError
from fetcher.urls import is_ip_address

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

WEB_PORTS = frozenset({80, 443, 8080, 8443})


class Verdict(StrEnum):
    PUBLIC = "public"
    ALLOWED = "allowed by the operator"
    DENIED = "denied by the operator"
    LOOPBACK = "a loopback address"
    PRIVATE = "in a private network"
    LINK_LOCAL = "a link-local address"
    PLATFORM = "a cloud platform's own address"
    MULTICAST = "a multicast address"
    RESERVED = "a reserved address"


# Listed explicitly: `ipaddress.is_global` accepts multicast and embedded IPv4, and differs between
# Python versions.
_RANGES = {
    Verdict.LOOPBACK: "127.0.0.0/8 ::1/128",
    Verdict.PRIVATE: "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
    Verdict.LINK_LOCAL: "169.254.0.0/16 fe80::/10",
    Verdict.PLATFORM: "168.63.129.16/32",
    Verdict.MULTICAST: "224.0.0.0/4 ff00::/8",
    Verdict.RESERVED: (
        "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 198.51.100.0/24 "
        "203.0.113.0/24 240.0.0.0/4 2001::/23 2001:db8::/32 2002::/16 3fff::/20"
    ),
}
_REFUSED = [(ip_network(cidr), name) for name, cidrs in _RANGES.items() for cidr in cidrs.split()]
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_ISATAP_MARKS = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")


def classify(address: Address) -> Verdict:
    """Classify an address, ignoring the operator's allow and deny lists."""
    for network, verdict in _REFUSED:
        if address in network:
            return verdict
    if address.version == 6 and address not in _GLOBAL_UNICAST and address not in _NAT64:
        return Verdict.RESERVED
    inner = _embedded_ipv4(address)
    return Verdict.PUBLIC if inner is None else classify(inner)


def literal_address(host: str) -> Address | None:
    """The IP address if the parsed host is an IP literal, or None if it is a name."""
    try:
        return ip_address(host.strip("[]")) if is_ip_address(host) else None
    except ValueError:
        return None


@dataclass(frozen=True)
class IPPolicy:
    """The address policy. `allow` permits networks on every port; `deny` blocks them, and wins."""

    allow: tuple[Network, ...] = ()
    deny: tuple[Network, ...] = ()

    @classmethod
    def of(cls, allow: Iterable[str] = (), deny: Iterable[str] = ()) -> "IPPolicy":
        return cls(_networks(*allow), _networks(*deny))

    def judge(self, address: Address) -> Verdict:
        """Classify an address, applying the deny and allow lists first."""
        inner = _embedded_ipv4(address) or address
        if any(address in network or inner in network for network in self.deny):
            return Verdict.DENIED
        if any(address in network for network in self.allow):
            return Verdict.ALLOWED
        return classify(address)

    def check(self, addresses: Sequence[Address], port: int) -> None:
        """Refuse a host unless every one of its addresses may be fetched on this port."""
        verdicts = [self.judge(address) for address in addresses]
        for address, verdict in zip(addresses, verdicts, strict=True):
            if verdict not in (Verdict.PUBLIC, Verdict.ALLOWED):
                raise FetchError(Failure.PRIVATE_ADDRESS, f"{address} is {verdict}.")
        if Verdict.PUBLIC in verdicts:
            _check_port(port)

    def check_unresolved(self, host: str, port: int) -> None:
        """Run the checks that need no DNS lookup, before the request goes to a proxy."""
        if address := literal_address(host):
            self.check([address], port)
        elif f".{host.rstrip('.')}".endswith(".localhost"):
            self.check([IPv4Address("127.0.0.1")], port)
        elif not self.allow:
            _check_port(port)


def _check_port(port: int) -> None:
    if port not in WEB_PORTS:
        raise FetchError(Failure.BLOCKED_PORT, f"Port {port} is not a web port.")


def _embedded_ipv4(address: Address) -> IPv4Address | None:
    """The IPv4 address inside an IPv4-mapped, NAT64 or ISATAP address."""
    if isinstance(address, IPv4Address):
        return None
    if address in _NAT64 or address.packed[8:12] in _ISATAP_MARKS:
        return IPv4Address(address.packed[12:])
    return address.ipv4_mapped


@functools.lru_cache(maxsize=16)
def _networks(*cidrs: str) -> tuple[Network, ...]:
    return tuple(ip_network(cidr, strict=False) for cidr in cidrs)
