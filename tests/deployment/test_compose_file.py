import json
import re
import tomllib

import pytest

from tests.support import compose
from tests.support.processes import ROOT

pytestmark = pytest.mark.xdist_group("compose")

TRUSTED, ISOLATED = {"web", "store", "beat"}, {"fetch", "headless"}
STORES = {"postgres", "cache", "broker", "storage"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("compose")


@pytest.fixture(scope="module")
def config(folder):
    return compose.resolve(folder)


@pytest.fixture
def services(config):
    return config["services"]


def secrets_in(folder):
    pairs = dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())
    return {name: value for name, value in pairs.items() if name != "LINKCARD_PUBLIC_URL"}


def neighbours(services, name):
    own = services[name]["networks"].keys()
    return {other for other, it in services.items() if own & it["networks"].keys()} - {name}


def test_every_service_has_a_health_check_and_is_restarted(services):
    assert services.keys() == TRUSTED | ISOLATED | STORES | {"proxy"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert service["restart"] == "unless-stopped"
    assert [name for name, service in services.items() if "profiles" in service] == ["headless"]


@pytest.mark.parametrize("name", sorted(ISOLATED))
def test_isolated_workers_meet_only_the_broker_and_the_proxy(config, services, name):
    assert neighbours(services, name) - ISOLATED == {"broker", "proxy"}
    for network in map(config["networks"].get, services[name]["networks"]):
        assert network["internal"]
        assert network["driver_opts"] == {"com.docker.network.bridge.inhibit_ipv4": "true"}


def test_the_proxy_meets_only_isolated_workers_and_the_broker_no_other_store(services):
    assert neighbours(services, "proxy") == ISOLATED
    assert neighbours(services, "broker") == TRUSTED | ISOLATED


def test_only_the_web_port_is_published_and_only_on_loopback(services):
    ports = [
        (n, p["host_ip"], p["target"]) for n, s in services.items() for p in s.get("ports", [])
    ]
    assert ports == [("web", "127.0.0.1", 8000)]


def test_our_containers_keep_nothing_and_isolated_ones_are_recycled(services):
    for name in TRUSTED | ISOLATED | {"proxy"}:
        assert services[name]["read_only"]
        assert services[name]["cap_drop"] == ["ALL"]
        assert "volumes" not in services[name]
        assert ("--recycle-seconds" in services[name]["command"]) == (name in ISOLATED)


def test_each_secret_reaches_only_those_who_need_it(services, folder):
    holders = {
        secret: {name for name, service in services.items() if value in json.dumps(service)}
        for secret, value in secrets_in(folder).items()
    }
    assert holders == {
        "SECRET_KEY": TRUSTED,
        "POSTGRES_PASSWORD": TRUSTED | {"postgres"},
        "CACHE_PASSWORD": TRUSTED | {"cache"},
        "BROKER_PASSWORD": TRUSTED | {"broker"},
        "STORAGE_PASSWORD": TRUSTED | {"storage"},
        "BROKER_FETCH_PASSWORD": ISOLATED | {"broker"},
    }


def test_settings_in_the_trusted_file_reach_no_isolated_process(tmp_path):
    (tmp_path / "trusted.env").write_text("LINKCARD_PURGE_TOKEN=token\n")
    services = compose.resolve(tmp_path, LINKCARD_PARSER="html5lib")["services"]

    def given(setting):
        return {name for name, service in services.items() if setting in service["environment"]}

    assert given("LINKCARD_PURGE_TOKEN") == TRUSTED
    assert given("LINKCARD_PARSER") == TRUSTED | ISOLATED | {"proxy"}


def test_no_secret_has_a_default(tmp_path):
    compose.configure(tmp_path)
    complete = (tmp_path / ".env").read_text()
    for name in secrets_in(tmp_path):
        (tmp_path / ".env").write_text(re.sub(rf"(?m)^{name}=.*", f"{name}=", complete))
        done = compose.run_config(tmp_path)
        assert done.returncode != 0
        assert re.search(f"{name} .*run scripts/configure", done.stderr)


def test_secrets_are_new_private_and_never_overwritten(config, folder, tmp_path):
    compose.configure(tmp_path)
    made = secrets_in(tmp_path)
    assert not set(made.values()) & set(secrets_in(folder).values())
    assert {len(value) for value in made.values()} == {64}
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    assert compose.configure(tmp_path).returncode == 1
    assert secrets_in(tmp_path) == made


@pytest.mark.parametrize("address", ["", "cards.example", "https://cards.example/a path"])
def test_configure_asks_for_a_proper_address(tmp_path, address):
    assert "public address" in compose.configure(tmp_path, address).stderr
    assert not (tmp_path / ".env").exists()


def test_images_run_as_a_user_and_hold_the_packages_but_no_secrets():
    _, _, *targets = re.split(r"(?m)^FROM ", (ROOT / "Dockerfile").read_text())
    assert [stage.split()[-2:] for stage in targets] == [["USER", "10001:10001"]] * 2
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert rules[0] == "*"
    assert {f"!{package}" for package in packages} <= set(rules), "Add it to .dockerignore."
