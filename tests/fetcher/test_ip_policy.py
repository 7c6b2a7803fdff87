from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.egress.ip_policy import IPPolicy, Verdict, classify
from fetcher.failures import Failure, FetchError

REFUSED = {
    Verdict.LOOPBACK: "127.0.0.0/8 ::1/128",
    Verdict.PRIVATE: "10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10",
    Verdict.LINK_LOCAL: "169.254.0.0/16 fe80::/10",
    Verdict.PLATFORM: "168.63.129.16/32",
    Verdict.MULTICAST: "224.0.0.0/4 ff00::/8",
    Verdict.RESERVED: "0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.18.0.0/15 "
    "198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/128 ::127.0.0.1/128 ::ffff:0:0/96 100::/64 "
    "64:ff9b:1::/48 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/3",
}
JUST_OUTSIDE = """
    1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
    168.63.129.15 168.63.129.17 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0
    192.0.3.0 192.88.98.255 192.88.100.0 192.167.255.255 192.169.0.0 198.17.255.255 198.20.0.0
    198.51.101.0 203.0.114.0 223.255.255.255 2000:: 2001:200:: 2001:db9:: 2003:: 3fff:1000::
"""
PUBLIC, PRIVATE = ip_address("11.0.0.1"), ip_address("10.0.0.1")


def failure_of(check, *args):
    try:
        check(*args)
    except FetchError as error:
        return error.failure
    return None


@pytest.mark.parametrize(
    ("cidr", "verdict"), [(cidr, name) for name, text in REFUSED.items() for cidr in text.split()]
)
def test_both_ends_of_each_refused_range_get_its_verdict(cidr, verdict):
    network = ip_network(cidr)
    assert classify(network[0]) == classify(network[-1]) == verdict


@pytest.mark.parametrize("address", JUST_OUTSIDE.split())
def test_the_neighbours_of_refused_ranges_are_public(address):
    assert classify(ip_address(address)) == Verdict.PUBLIC


@given(st.ip_addresses(v=4), st.sampled_from(["64:ff9b::", "2600::5efe:", "2600::200:5efe:"]))
def test_nat64_and_isatap_are_judged_by_the_ipv4_address_inside(address, prefix):
    assert classify(IPv6Address(f"{prefix}{address}")) == classify(address)


@given(st.ip_addresses())
def test_nothing_is_public_that_python_knows_as_loopback_link_local_or_multicast(address):
    if address.is_loopback or address.is_link_local or address.is_multicast:
        assert classify(address) != Verdict.PUBLIC


def test_one_private_address_refuses_the_whole_name():
    assert failure_of(IPPolicy().check, [PUBLIC, PRIVATE], 443) == Failure.PRIVATE_ADDRESS


@pytest.mark.parametrize("port", [0, 22, 25, 80, 81, 443, 6379, 8080, 8443])
def test_public_addresses_are_fetched_only_on_web_ports(port):
    expected = None if port in (80, 443, 8080, 8443) else Failure.BLOCKED_PORT
    assert failure_of(IPPolicy().check, [PUBLIC], port) == expected


def test_an_allowed_network_opens_every_port_but_only_for_itself():
    policy = IPPolicy.of(allow=["10.0.0.0/8"])
    assert failure_of(policy.check, [PRIVATE], 9000) is None
    assert failure_of(policy.check, [PRIVATE, PUBLIC], 9000) == Failure.BLOCKED_PORT
    assert policy.judge(ip_address("64:ff9b::10.0.0.1")) == Verdict.PRIVATE


@pytest.mark.parametrize("address", ["11.0.0.1", "64:ff9b::11.0.0.1", "::ffff:11.0.0.1"])
def test_a_denied_network_wins_in_every_form(address):
    policy = IPPolicy.of(allow=["0.0.0.0/0", "::/0"], deny=["11.0.0.0/8"])
    assert policy.judge(ip_address(address)) == Verdict.DENIED


@pytest.mark.parametrize(
    ("host", "port", "expected"),
    [
        ("site.test", 443, None),
        ("notlocalhost", 80, None),
        ("site.test", 22, Failure.BLOCKED_PORT),
        ("[::1]", 80, Failure.PRIVATE_ADDRESS),
        ("0.0.0.0", 80, Failure.PRIVATE_ADDRESS),
        ("app.localhost.", 80, Failure.PRIVATE_ADDRESS),
    ],
)
def test_much_is_refused_without_dns(host, port, expected):
    assert failure_of(IPPolicy().check_unresolved, host, port) == expected
