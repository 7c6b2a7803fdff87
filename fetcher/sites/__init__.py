"""The table of sites: our rows in `table.toml`, and the operator's in LINKCARD_SITES_FILE."""

import functools
import re
from pathlib import Path

import msgspec

from fetcher.sites.rows import Site
from fetcher.urls import host_and_parents, host_of

__all__ = ["SITES", "UNKNOWN", "Site", "current", "site_at", "site_of"]

OUR_ROWS = Path(__file__).with_name("table.toml")
UNKNOWN = Site()

# Endpoints in the oembed.com registry that answer only to registered applications.
ENDPOINTS_NEEDING_A_TOKEN = ("https://graph.facebook.com/",)

# What the * in a host such as "amazon.*" stands for.
_COUNTRY_ENDING = re.compile(r"\.(?:com|(?:com?\.)?[a-z]{2})\Z")


class Table:
    """Rows by host. A host covers its subdomains, and a later row takes it from an earlier one."""

    def __init__(self, rows: dict[str, Site]) -> None:
        self.rows = rows
        self.by_host = {host: site for site in rows.values() for host in site.hosts}
        self.find = functools.lru_cache(16_384)(self._find)

    def _find(self, host: str) -> Site:
        for name in host_and_parents(host.rstrip(".")):
            if site := self.by_host.get(name) or self.by_host.get(_COUNTRY_ENDING.sub(".*", name)):
                return site
        return UNKNOWN


def read_rows(path: Path) -> dict[str, Site]:
    """The rows of a TOML file, by their headings. Raises `OSError` or `ValueError`."""
    rows = {}
    for heading, columns in msgspec.toml.decode(path.read_text("utf-8-sig")).items():
        try:
            rows[heading] = msgspec.convert(columns, Site)
        except msgspec.ValidationError as error:
            raise ValueError(f"[{heading}]: {error}") from None
        if not rows[heading].hosts:
            raise ValueError(f"[{heading}] needs `hosts`.")
    return rows


@functools.cache
def table_with(operators_file: str | None) -> Table:
    """Our rows, and then the file's. One of the file's replaces ours of the same heading."""
    added = read_rows(Path(operators_file)) if operators_file else {}
    ours = {name: site for name, site in read_rows(OUR_ROWS).items() if name not in added}
    return Table(ours | added)


def current() -> Table:
    from django.conf import settings  # Imported late: decoders load this package without Django.

    return table_with(settings.LINKCARD_SITES_FILE)


def site_at(address: str) -> Site:
    """The row for a parsed address, from this installation's table."""
    return current().find(host_of(address))


def site_of(host: str) -> Site:
    """Our own row for a host. It needs no settings, so extraction can use it by itself."""
    return table_with(None).find(host)


SITES = table_with(None).by_host
