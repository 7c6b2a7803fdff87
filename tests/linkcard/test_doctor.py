import re
import socket

import pytest

from tests.support.processes import Redis, free_port
from tests.support.sites import eventually
from tests.support.stack import SECRETS, Stack

pytestmark = pytest.mark.xdist_group("watched")


def doctor(stack, *arguments, **env):
    """Maps each check to its verdict and advice."""
    done = stack.run("doctor", *arguments, env=env, check=False)
    found = re.findall(r"(?m)^(\w+) +(.{11}) (.*)$", done.stdout)
    report = {name.strip(): f"{verdict}: {text}" for verdict, name, text in found}
    assert done.returncode == ("FAULT" in done.stdout), done.stderr
    assert "Traceback" not in done.stderr
    return report


@pytest.fixture
def empty():
    stack = Stack("embedded")
    yield stack
    stack.close()


def test_an_empty_data_folder_is_sound(empty):
    report = doctor(empty, "--timeout", "60", LINKCARD_HEADLESS="true")
    assert list(report) == [
        "secret key",
        "public URL",
        "database",
        "storage",
        "decoders",
        "browser",
    ]
    assert all(text.startswith("ok") for text in report.values()), report
    assert not list(empty.folder.glob("doctor*"))


def test_unsound_settings_are_named(empty):
    report = doctor(
        empty,
        SECRET_KEY="secret",
        LINKCARD_AUTO_MIGRATE="false",
        LINKCARD_ALLOWED_HOSTS="other.example",
        LINKCARD_HEADLESS="true",
        LINKCARD_CHROMIUM="/bin/false",
        LINKCARD_EGRESS_PROXY=f"http://127.0.0.1:{free_port()}",
    )
    assert report["secret key"].startswith("FAULT: SECRET_KEY is weak")
    assert report["public URL"].endswith("Add 127.0.0.1 to LINKCARD_ALLOWED_HOSTS.")
    assert report["database"] == "FAULT: Migrations are missing. Run `linkcard migrate`."
    assert report["browser"].startswith("FAULT")
    assert report["proxy"].endswith("Start the proxy, or mend LINKCARD_EGRESS_PROXY.")


def test_stock_redis_servers_work_but_get_advice(watched):
    assert eventually(lambda: watched.total("store", "linkcard_part_up") == 6, 20)
    report = doctor(watched, LINKCARD_HEADLESS="true")
    assert report["database"] == "ok: PostgreSQL answers. Its tables are up to date."
    assert report["proxy"] == "ok: It answers."
    assert re.match("warning: .*allkeys-lru", report["cache"])
    assert re.match("warning: .*appendonly", report["broker"])
    assert re.match("warning: Images are in a folder", report["storage"])
    assert report["workers"].endswith(" Start `linkcard worker fetch --queues headless`.")


def test_a_broker_must_not_evict_nor_be_the_cache(watched):
    with Redis("--maxmemory", "8mb", "--maxmemory-policy", "allkeys-lru") as other:
        report = doctor(watched, CELERY_BROKER_URL=other.url)
        shared = doctor(watched, CELERY_BROKER_URL=other.url, REDIS_URL=other.url[:-1] + "1")
    assert re.match("FAULT: .*noeviction", report["broker"])
    assert re.match("FAULT: .*worker fetch.*worker store.*beat", report["workers"])
    assert shared["broker"].startswith("FAULT: It is also the cache")
    assert shared["cache"].startswith("ok")


@pytest.mark.parametrize("is_frozen", [False, True])
def test_dead_and_frozen_servers_are_reported_without_their_passwords(empty, is_frozen):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1] if is_frozen else free_port()}"
        report = doctor(
            empty,
            *("--timeout", "2" if is_frozen else "60"),
            DATABASE_URL=f"postgres://me:hunter2@{place}/db",
            REDIS_URL=f"redis://:hunter2@{place}",
            CELERY_BROKER_URL=f"redis://:hunter2@{place}",
            SECRET_KEY="s",
            LINKCARD_PUBLIC_URL="",
            AWS_S3_ENDPOINT_URL=f"http://{place}",
            AWS_STORAGE_BUCKET_NAME="images",
            AWS_ACCESS_KEY_ID="me",
            AWS_SECRET_ACCESS_KEY="hunter2",
        )
    assert len(report) == 7
    assert all(text.startswith("FAULT") and "hunter2" not in text for text in report.values())
    assert ("No answer in 2 s" if is_frozen else "DATABASE_URL") in report["database"]


def test_cloudflares_form_needs_its_address_and_token(empty):
    done = empty.run("doctor", env={"LINKCARD_PURGE_FORMAT": "cloudflare"}, check=False)
    assert "needs LINKCARD_PURGE_URL and LINKCARD_PURGE_TOKEN" in done.stderr


def test_an_isolated_worker_must_hold_no_secrets(watched):
    report = doctor(watched, "fetch", "--timeout", "60")
    assert report["secrets"].startswith(f"FAULT: Remove {', '.join(SECRETS[:3])} ")
    assert [report[name][:2] for name in ("broker", "proxy", "decoders")] == ["ok"] * 3
