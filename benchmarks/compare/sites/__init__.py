"""Mock sites on many loopback addresses, so that the slots of one domain are never the limit."""

import itertools
import json
import sys

import requests

from benchmarks.compare import articles, client
from benchmarks.compare.articles import NAME, ORIGIN, Article
from benchmarks.compare.services.nginx import Nginx
from tests.support.processes import ROOT, Process, free_port, is_listening
from tests.support.sites import AUTHORITY, ca_bundle

HOSTS = [f"127.8.1.{number}" for number in range(1, 129)]
TLS_HOSTS = HOSTS[:32]  # One certificate names them all.
TLS = "ssl_certificate site.pem; ssl_certificate_key site.pem; ssl_protocols TLSv1.3;"
# To a client this is a site that it has never seen: no connection or session is of use again.
NEVER_SEEN = "keepalive_timeout 0; ssl_session_tickets off; ssl_session_cache off;"
LOCATIONS = f"""
    types {{ text/html html; image/jpeg jpg; image/x-icon ico; }}
    charset utf-8;
    gzip on;
    gzip_comp_level {articles.GZIP_LEVEL};
    sub_filter_once off;
    sub_filter {NAME} $name;
    sub_filter {ORIGIN} $scheme://$http_host;
    location ~ ^/(?<kind>plain|illustrated)/(?<name>\\w+)$ {{ try_files /$kind.html =404; }}
    location = /connections {{ return 200 $connection; }}
    location /photos/ {{ try_files /photo.jpg =404; }}
"""

_numbers = itertools.count(100_000)


def new_articles(site, photo_share=0.0):
    """Endless articles that nobody has asked for, with the illustrated ones evenly spread."""
    for number in _numbers:
        hosts = TLS_HOSTS if site.scheme == "https" else HOSTS
        origin = f"{site.scheme}://{hosts[number % len(hosts)]}:{site.port}"
        has_photo = int((number + 1) * photo_share) > int(number * photo_share)
        yield Article(origin, str(number), has_photo)


def _certificate():
    """Issued by an intermediate authority, as those of real sites are."""
    return AUTHORITY.create_child_ca().issue_cert(*TLS_HOSTS)


class FastSite(Nginx):
    """Compresses its pages for the clients that accept that."""

    def __init__(self, *, tls=False, is_busy=True):
        files = {
            "plain.html": articles.template(has_photo=False).encode(),
            "illustrated.html": articles.template(has_photo=True).encode(),
            "photo.jpg": articles.photo(),
            "favicon.ico": articles.icon(),
        }
        if tls:
            files["site.pem"] = _certificate().private_key_and_cert_chain_pem.bytes()
        server = (TLS if tls else "") + ("" if is_busy else NEVER_SEEN) + LOCATIONS
        super().__init__(server, files, tls=tls)

    def connections(self):
        """How many it has accepted, counting the one that asks."""
        with requests.Session() as session:
            session.trust_env, session.verify = False, str(ca_bundle())
            url = f"{self.scheme}://{HOSTS[0]}:{self.port}/connections"
            return int(session.get(url, timeout=30).text)


class SlowSite(Process):
    """Waits before each page and photograph, and counts the requests for them."""

    scheme = "http"

    def __init__(self, seconds):
        self.port = free_port()
        command = [sys.executable, "-m", "benchmarks.compare.sites.slow", self.port, seconds]
        super().__init__(command, is_ready=lambda: is_listening(self.port), cwd=ROOT)

    def take_counts(self):
        """`requests` and `most_at_once` since the last call."""
        return json.loads(client.get(client.Endpoint(self.port), "/counts").body)
