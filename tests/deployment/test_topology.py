"""The compose file's networks, commands, settings and health checks, run for real."""

import json
import sys
from urllib.parse import urlencode

import pytest

from tests.support import compose
from tests.support.images import decode
from tests.support.sites import eventually
from tests.support.topology import SITE_ADDRESS, SITE_NAME, Topology

pytestmark = pytest.mark.xdist_group("topology")

OURS = ("web", "store", "beat", "fetch", "headless", "proxy")
PORTS = {"postgres": 5432, "cache": 6379, "broker": 6379, "storage": 8333, "proxy": 3128}
PORTS |= {"web": 8000, "store": 9100, "beat": 9100}
SITE = f"""
import signal
from tests.support.sites import Site, image, page
script = "<body><div id=root></div><script>document.title = 'By script'</script>"
routes = {{
    "/mill": page("The mill", "/wheel.jpg"),
    "/wheel.jpg": image(),
    "/app": {{"headers": {{"Content-Type": "text/html"}}, "body": script}},
}}
Site(routes, address="{SITE_ADDRESS}", port=80)
print("ready", flush=True)
signal.pause()
"""
PROBE = """
import json, socket, sys
from concurrent.futures import ThreadPoolExecutor
def probe(target):
    with socket.socket() as connection:
        connection.settimeout(1.5)
        return None if connection.connect_ex(tuple(target[1:])) else target[0]
print(*filter(None, ThreadPoolExecutor(50).map(probe, json.loads(sys.argv[1]))))
"""


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    settings = {"LINKCARD_ALLOW_NETWORKS": SITE_ADDRESS, "LINKCARD_HEADLESS": "true"}
    config = compose.resolve(tmp_path_factory.mktemp("compose"), **settings, LINKCARD_DECODERS=2)
    with Topology(config) as topology:
        topology.up()
        topology.start("site", None, sys.executable, "-c", SITE)
        topology.key = topology.linkcard("web", "create_key", "tests").stdout.strip()
        assert eventually(lambda: "ready" in topology.parts["site"].log, 30)
        yield topology


def get(deployed, path, to="-"):
    """From the host, as through the published port."""
    url = f"http://{deployed.addresses('web')['front']}:8000{path}"
    done = deployed.run(None, "wget", "-nv", "-O", to, f"--header=X-API-Key: {deployed.key}", url)
    assert done.returncode == 0, done.stderr + deployed.parts["web"].log
    return done.stdout


def card_of(deployed, url):
    for _ in range(4):
        card = json.loads(get(deployed, f"/api/v1/preview?{urlencode({'url': url, 'wait': 15})}"))
        if card["status"] != "pending":
            return card
    pytest.fail("\n".join(deployed.parts[name].log for name in OURS))


def test_a_card_arrives_through_the_proxy_with_its_image_in_storage(deployed, tmp_path):
    card = card_of(deployed, f"http://{SITE_NAME}/mill")
    assert (card["status"], card["title"]) == ("ready", "The mill")
    get(deployed, card["image"]["url"].removeprefix(compose.PUBLIC_URL), to=tmp_path / "copy")
    assert decode((tmp_path / "copy").read_bytes()).size == (1200, 630)
    listing = deployed.run("storage", "wget", "-qO-", "127.0.0.1:8888/buckets/linkcard/images/")
    assert listing.returncode == 0
    assert f'"{SITE_NAME}:80 relayed"' in deployed.parts["proxy"].log


def test_the_headless_worker_renders_a_page(deployed):
    assert card_of(deployed, f"http://{SITE_NAME}/app")["title"] == "By script"


def test_the_proxy_refuses_a_name_that_only_it_can_resolve_to_a_private_address(deployed):
    deployed.run(None, "sh", "-c", "echo 127.0.0.1 inner.example >>/run/proxy/hosts")
    assert card_of(deployed, "http://inner.example/")["reason"] == "private_address"


@pytest.mark.parametrize(
    ("source", "reachable"),
    [
        ("fetch", {"broker", "proxy"}),
        ("headless", {"broker", "proxy"}),
        ("proxy", {"proxy", "site"}),
        ("web", {"web", "store", "beat", "postgres", "cache", "broker", "storage", "site"}),
    ],
)
def test_each_part_reaches_only_what_it_needs(deployed, source, reachable):
    targets = [
        (name, ip, PORTS[name]) for name in PORTS for ip in deployed.addresses(name).values()
    ]
    targets.append(("site", SITE_ADDRESS, 80))
    done = deployed.run(source, sys.executable, "-c", PROBE, json.dumps(targets))
    assert set(done.stdout.split()) == reachable, done.stderr


def test_a_fetch_worker_can_neither_steer_the_broker_nor_run_scripts_on_it(deployed):
    url = deployed.services["fetch"]["environment"]["CELERY_BROKER_URL"]
    for command in (["CONFIG", "GET", "dir"], ["EVAL", "return 1", "0"], ["KEYS", "none"]):
        assert "NOPERM" in deployed.run("fetch", "redis-cli", "-u", url, *command).stdout


def test_the_storage_refuses_a_neighbour_without_its_key(deployed):
    assert "403 Forbidden" in deployed.run("cache", "wget", "-O-", "storage:8333/linkcard").stderr
    assert "refused" in deployed.run("cache", "wget", "-O-", "-t1", "storage:8888").stderr


@pytest.mark.parametrize(("service", "role"), [("web", "trusted"), ("fetch", "fetch")])
def test_doctor_finds_nothing_to_mend(deployed, service, role):
    done = deployed.linkcard(service, "doctor", role, "--timeout", "60")
    assert {line.split()[0] for line in done.stdout.splitlines()} == {"ok"}, done.stdout
    assert done.returncode == 0


def test_djangos_deployment_check_is_clean(deployed):
    done = deployed.linkcard("web", "check", "--deploy", "--fail-level", "DEBUG")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("name", OURS)
def test_every_process_serves_metrics_and_logs_only_json(deployed, name):
    assert "# TYPE " in deployed.run(name, "wget", "-qO-", "127.0.0.1:9100/metrics").stdout
    for line in deployed.parts[name].log.splitlines():
        assert json.loads(line)["level"] != "error", line
