"""Synapse's URL previews, as one process on a PostgreSQL of its own."""

import json
import os
import secrets
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import requests

from benchmarks.compare.articles import PHOTO_SIZE
from benchmarks.compare.client import Endpoint
from benchmarks.compare.services import TOOLS, Service
from tests.support.processes import Postgres, Process, free_port, is_listening

COMMAND = [TOOLS / "synapse/bin/python", "-m", "synapse.app.homeserver", "-c", "homeserver.yaml"]
LOGGING = {
    "version": 1,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"level": "ERROR", "handlers": ["stderr"]},
}


class Synapse(Service):
    name = "Synapse"
    route = "/_matrix/client/v1/media/preview_url?url="
    cached_links = 100

    def __init__(self, process, postgres, port):
        self.processes = {"server": process, "postgres": postgres}
        self.endpoint = Endpoint(port, (f"Authorization: Bearer {_register(port)}",))

    def shows(self, answer, article):
        size = (answer.get("og:image:width"), answer.get("og:image:height"))
        return answer["og:title"] == article.title and article.has_photo == (size == PHOTO_SIZE)

    def is_illustrated(self, answer):
        return bool(answer.get("og:title") and answer.get("og:image:width"))


@contextmanager
def running():
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="linkcard-synapse-") as folder, Postgres() as postgres:
        Path(folder, "logging.yaml").write_text(json.dumps(LOGGING))
        Path(folder, "homeserver.yaml").write_text(json.dumps(_configuration(port, postgres)))
        options = {"cwd": folder, "env": {"PATH": os.defpath}}
        subprocess.run([*COMMAND, "--generate-keys"], check=True, capture_output=True, **options)
        with Process(COMMAND, is_ready=lambda: is_listening(port), **options) as process:
            yield Synapse(process, postgres, port)


def _configuration(port, postgres):
    listener = {"port": port, "type": "http", "bind_addresses": ["127.0.0.1"]}
    database = {
        "host": "127.0.0.1",
        "port": postgres.port,
        "user": "linkcard",
        "dbname": "postgres",
    }
    return {
        "server_name": "benchmark.test",
        "listeners": [listener | {"resources": [{"names": ["client", "media"]}]}],
        "database": {"name": "psycopg2", "args": database},
        "log_config": "logging.yaml",
        "media_store_path": "media",
        "signing_key_path": "signing.key",
        "macaroon_secret_key": secrets.token_hex(),
        "report_stats": False,
        "trusted_key_servers": [],
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "url_preview_enabled": True,
        "url_preview_ip_range_blacklist": ["10.0.0.0/8", "169.254.0.0/16", "192.168.0.0/16"],
    }


def _register(port):
    account = {"password": secrets.token_hex(), "auth": {"type": "m.login.dummy"}}
    with requests.Session() as session:
        session.trust_env = False
        url = f"http://127.0.0.1:{port}/_matrix/client/v3/register"
        return session.post(url, json=account, timeout=30).json()["access_token"]
