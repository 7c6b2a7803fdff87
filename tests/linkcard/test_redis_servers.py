"""Redis as it is hosted: behind TLS, or as a cluster."""

from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme
from django.core.exceptions import ImproperlyConfigured

from backends import redis_clients
from settings import environment
from tests.linkcard.test_doctor import doctor
from tests.support.processes import Redis, free_port
from tests.support.sites import eventually, image, page
from tests.support.stack import Stack

pytestmark = pytest.mark.xdist_group("watched")

AUTHORITY = trustme.CA()
SEND_A_TASK = "from fetcher import dispatch; dispatch.probe()"


class TlsRedis(Redis):
    """`url` is its TLS port, with a certificate for `name`."""

    def __init__(self, folder, name="127.0.0.1"):
        port = free_port()
        pem = folder / f"{port}.pem"
        AUTHORITY.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(pem)
        files = ("--tls-cert-file", pem, "--tls-key-file", pem)
        super().__init__("--tls-port", port, "--tls-auth-clients", "no", *files)
        self.url = f"rediss://127.0.0.1:{port}/0"


@pytest.fixture
def trust(tmp_path):
    path = tmp_path / "private authority.pem"
    AUTHORITY.cert_pem.write_to_path(path)
    return {"LINKCARD_REDIS_CA_BUNDLE": str(path)}


@pytest.fixture
def cluster(tmp_path):
    options = ("--cluster-config-file", tmp_path / "nodes.conf", "--cluster-port", free_port())
    with Redis("--cluster-enabled", "yes", *options) as server:
        yield server


def test_cards_are_made_over_tls_with_a_private_authority(tmp_path, trust, site):
    class TlsStack(Stack):
        def _start_stores(self):
            super()._start_stores()
            for name, setting in (("cache", "REDIS_URL"), ("broker", "CELERY_BROKER_URL")):
                self.parts[name].close()
                self.parts[name] = TlsRedis(tmp_path).start()
                self.env[setting] = self.parts[name].url

    site.routes |= {"/": page("Mill", image="/a"), "/a": image()}
    with TlsStack("full", env=trust) as stack:
        assert stack.card(site.url())["title"] == "Mill"
        assert eventually(lambda: stack.card(site.url())["image"], 60)
        whole = {"status": "ok", "cache": "ok", "workers": "ok"}
        assert eventually(lambda: stack.get("/readyz").json() == whole, 60)
        assert "insecure" not in stack.logs()


@pytest.mark.parametrize(("name", "is_trusted"), [("127.0.0.1", False), ("other.example", True)])
def test_celery_sends_nothing_to_a_broker_with_a_bad_certificate(
    watched, tmp_path, trust, name, is_trusted
):
    with TlsRedis(tmp_path, name) as broker:
        env = {"CELERY_BROKER_URL": broker.url} | (trust if is_trusted else {})
        done = watched.run("shell", "--no-imports", "--command", SEND_A_TASK, env=env, check=False)
    assert "CERTIFICATE_VERIFY_FAILED" in done.stderr


def test_an_isolated_worker_takes_nothing_from_an_unknown_broker(tmp_path):
    with TlsRedis(tmp_path) as broker, closing(Stack("full")) as stack:
        worker = stack.add_worker("fetch", "fetch", env={"CELERY_BROKER_URL": broker.url})
        assert eventually(lambda: "CERTIFICATE_VERIFY_FAILED" in worker.log, 90), worker.log
        assert " ready." not in worker.log


def test_doctor_tells_of_certificates_that_fail_or_are_not_checked(watched, tmp_path):
    with TlsRedis(tmp_path) as server:
        urls = {"REDIS_URL": server.url, "CELERY_BROKER_URL": f"{server.url}?ssl_cert_reqs=none"}
        report = doctor(watched, "--timeout", "60", **urls)
    assert report["cache"].startswith("FAULT")
    assert report["cache"].endswith("REDIS_URL and LINKCARD_REDIS_CA_BUNDLE.")
    assert report["broker"].startswith("warning: Its certificate is not checked.")


@pytest.mark.parametrize(
    ("query", "changed"),
    [
        ("", {}),
        ("?ssl_cert_reqs=CERT_REQUIRED", {}),
        ("?ssl_cert_reqs=none", {"ssl_cert_reqs": "none"}),
        ("?ssl_ca_certs=/own.pem", {"ssl_ca_certs": "/own.pem"}),
        ("?ssl_certfile=/me.pem", {"ssl_certfile": "/me.pem"}),
    ],
)
def test_a_urls_own_tls_options_are_kept(monkeypatch, query, changed):
    monkeypatch.setenv("REDIS_URL", f"rediss://:p%40ss@cache.example/1{query}")
    url = environment.redis_url("REDIS_URL", "/ca.pem")
    assert url.startswith("rediss://:p%40ss@cache.example/1?")
    usual = {"ssl_cert_reqs": "required", "ssl_ca_certs": "/ca.pem"}
    assert dict(parse_qsl(urlsplit(url).query)) == usual | changed


def test_an_unknown_kind_of_check_is_refused(monkeypatch):
    monkeypatch.setenv("REDIS_URL", "rediss://cache.example?ssl_cert_reqs=yes")
    with pytest.raises(ImproperlyConfigured, match=r"REDIS_URL .* ssl_cert_reqs"):
        environment.redis_url("REDIS_URL", None)


def test_a_cluster_is_known_with_or_without_slots_and_to_a_restricted_user(cluster, redis_server):
    assert redis_clients.is_cluster(cluster.url)
    admin = cluster.client()
    admin.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    admin.execute_command("ACL", "SETUSER", "fetch", "on", ">word", "~*", "+@all", "-@dangerous")
    assert redis_clients.is_cluster(cluster.url.replace("//", "//fetch:word@"))
    assert redis_clients.is_cluster(cluster.url.removesuffix("0") + "1")
    assert not redis_clients.is_cluster(redis_server.url)
    assert not redis_clients.is_cluster(f"redis://127.0.0.1:{free_port()}")


@pytest.mark.parametrize(
    ("command", "setting"),
    [("serve", "REDIS_URL"), ("worker fetch", "CELERY_BROKER_URL"), ("beat", "CELERY_BROKER_URL")],
)
def test_a_process_refuses_to_start_on_a_cluster(watched, cluster, command, setting):
    done = watched.run(*command.split(), env={setting: cluster.url}, check=False)
    assert done.returncode == 1
    assert f"{setting} names a Redis Cluster" in done.stderr
    assert "Traceback" not in done.stderr


def test_doctor_names_a_cluster(watched, cluster):
    report = doctor(watched, "--timeout", "60", REDIS_URL=cluster.url)
    assert report["cache"].startswith("FAULT: REDIS_URL names a Redis Cluster")
