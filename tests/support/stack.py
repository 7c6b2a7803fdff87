"""The whole service in either size, as the processes that an operator would start."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import requests

from tests.support import shipped
from tests.support.processes import ROOT, Postgres, Process, Redis, free_port, is_listening
from tests.support.sites import NETWORK, ca_bundle

WEBHOOK_NETWORK = "127.9.0.0/16"  # For webhook receivers. Sites are outside it.
INHERITED = ("PATH", "HOME", "LANG", "TMPDIR")
SECRETS = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
MANAGE = (shipped.python(), ROOT / "manage.py")


class Stack:
    """`parts` maps names such as "web0", "fetch1", "store", "cache" and "postgres" to processes.

    `key` has every scope and no limit.
    """

    def __init__(self, size, *, webs=1, fetchers=1, env=None):
        self.size = size
        self.folder = Path(tempfile.mkdtemp(prefix="linkcard-stack-"))
        self.ports = [free_port() for _ in range(webs if size == "full" else 1)]
        self.bases = [f"http://127.0.0.1:{port}" for port in self.ports]
        self.base = self.bases[0]
        self.parts = {}
        self.env = {name: os.environ[name] for name in INHERITED if name in os.environ} | {
            "LINKCARD_DATA_DIR": str(self.folder),
            "LINKCARD_PUBLIC_URL": self.base,
            "LINKCARD_ALLOW_NETWORKS": NETWORK,
            "LINKCARD_WEBHOOK_NETWORKS": WEBHOOK_NETWORK,
            "LINKCARD_CA_BUNDLE": str(ca_bundle()),
            "AWS_EC2_METADATA_DISABLED": "true",
            **(env or {}),
        }
        self._fetchers = fetchers

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *exception):
        self.close()

    def start(self):
        if self.size == "full":
            self._start_stores()
        scopes = ("--scopes", "preview,moderate,links,webhooks", "--fetches-per-minute", "0")
        self.key = self.create_key("tests", *scopes)
        started = [self.add_web(f"web{number}", port) for number, port in enumerate(self.ports)]
        if self.size == "full":
            started += [self.add_worker(f"fetch{n}", "fetch") for n in range(self._fetchers)]
            started += [self.add_worker("store", "store"), self.add("beat", "beat")]
        for process in started:
            process.wait_until_ready()
        return self

    def close(self):
        for process in reversed(self.parts.values()):
            process.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def command(self, arguments, env):
        """Only a process that needs the browser has the headless extra."""
        if "headless" in arguments or (self.size == "embedded" and "LINKCARD_HEADLESS" in env):
            return [shipped.python_with_browser(), *MANAGE[1:], *arguments]
        return [*MANAGE, *arguments]

    def add(self, name, *arguments, env=None, is_ready=lambda: True):
        """Start one more of our processes, without waiting for it."""
        env = env or self.env
        process = Process(self.command(arguments, env), env=env, is_ready=is_ready, cwd="/")
        self.parts[name] = process
        return process.start(wait=False)

    def add_web(self, name, port, *arguments, env=None):
        def is_ready():
            with suppress(requests.RequestException):
                return self.request("GET", "/healthz", base=f"http://127.0.0.1:{port}").ok

        return self.add(name, "serve", "--port", port, *arguments, env=env, is_ready=is_ready)

    def add_worker(self, name, role, *arguments, env=None):
        env = self.env | (env or {})
        if role == "fetch":
            env = {variable: value for variable, value in env.items() if variable not in SECRETS}
        readied = 0

        def is_ready():
            nonlocal readied
            before, readied = readied, self.parts[name].log.count(" ready.")
            return readied > before

        return self.add(name, "worker", role, *arguments, env=env, is_ready=is_ready)

    def add_proxy(self, port):
        env = {variable: value for variable, value in self.env.items() if variable not in SECRETS}
        command = ("egress_proxy", "--port", port)
        return self.add("proxy", *command, env=env, is_ready=lambda: is_listening(port))

    def run(self, *arguments, check=True, input=None, env=None):
        """A management command beside the service."""
        env = self.env | (env or {})
        command = list(map(str, self.command(arguments, env)))
        done = subprocess.run(
            command, env=env, input=input, capture_output=True, text=True, timeout=180
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def sql(self, query, *values):
        if self.size == "full":
            connection = psycopg.connect(self.env["DATABASE_URL"], autocommit=True)
        else:
            path = self.folder / "linkcard.sqlite3"
            connection = sqlite3.connect(path, timeout=30, isolation_level=None)
            query = query.replace("%s", "?")
        with closing(connection):
            cursor = connection.execute(query, values)
            return cursor.fetchall() if cursor.description else []

    def create_key(self, account, *options):
        return self.run("create_key", account, *options).stdout.strip()

    def request(self, method, path, *, base=None, key=None, headers=None, **options):
        """`key=""` sends none."""
        key = self.key if key is None else key
        headers = ({"X-API-Key": key} if key else {}) | (headers or {})
        url = path if path.startswith("http") else (base or self.base) + path
        options = {"timeout": 60, "allow_redirects": False} | options
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, url, headers=headers, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, json, **options):
        return self.request("POST", path, json=json, **options)

    def preview(self, url, *, base=None, key=None, headers=None, **query):
        query = {"url": url, "wait": 15} | query
        return self.get("/api/v1/preview", params=query, base=base, key=key, headers=headers)

    def card(self, url, **options):
        response = self.preview(url, **options)
        assert response.status_code == 200, f"{response.text}\n{self.logs()}"
        return response.json()

    def logs(self):
        return "\n".join(f"--- {name}\n{part.log[-3000:]}" for name, part in self.parts.items())

    def _start_stores(self):
        for name, make in (("postgres", Postgres), ("cache", Redis), ("broker", Redis)):
            self.parts[name] = make()
            self.parts[name].start()
        self.env |= {
            "DATABASE_URL": self.parts["postgres"].url,
            "REDIS_URL": self.parts["cache"].url,
            "CELERY_BROKER_URL": self.parts["broker"].url,
            "SECRET_KEY": os.urandom(32).hex(),
        }
