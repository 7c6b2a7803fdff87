"""Fuzzes URL parsing. docs/security.md says how to run it."""

import sys

import atheris

with atheris.instrument_imports(include=["fetcher", "ada_url", "publicsuffixlist"]):
    from fetcher import urls
    from fetcher.egress import ip_policy
    from fetcher.egress.target import RequestTarget


def check_accepted(address):
    assert urls.parse(address).href == address, "Parsing again changes the address."
    target = RequestTarget.of(address)
    assert target.path.startswith("/")
    assert all("!" <= letter <= "~" for letter in target.authority + target.path)
    assert urls.is_ip_address(target.host) == bool(ip_policy.literal_address(target.host))
    host = urls.host_of(address)
    assert host
    assert host.endswith(urls.domain_of(host))
    assert urls.host_and_parents(host)[0] == host


def check(data):
    text = data.decode(errors="surrogateescape")
    if address := urls.resolve(text, "https://site.test/a/b?c"):
        check_accepted(address)
    try:
        url = urls.parse_typed(text)
    except urls.InvalidURL:
        return
    check_accepted(url.href)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
