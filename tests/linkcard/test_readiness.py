import pytest

from fetcher.jobs import dispatch
from linkcard.heartbeat import Heartbeats
from tests.linkcard.test_doctor import doctor
from tests.support.processes import Redis, free_port, is_listening
from tests.support.sites import eventually

pytestmark = pytest.mark.xdist_group("watched")


@pytest.fixture
def broker():
    with Redis() as server:
        yield server


@pytest.fixture
def start_web(watched, broker):
    """Starts a web process whose broker has no workers, and returns a way to ask it."""
    port = free_port()

    def start(**env):
        env = watched.env | {"CELERY_BROKER_URL": broker.url} | env
        watched.add("lonely", "serve", "--port", port, env=env)
        assert eventually(lambda: is_listening(port), 90), watched.logs()
        return lambda path: watched.get(path, base=f"http://127.0.0.1:{port}")

    yield start
    watched.parts.pop("lonely").close()
    del watched.metrics_ports["lonely"]


def test_a_whole_service_is_ready(watched):
    assert eventually(lambda: watched.get("/readyz?strict").ok, 30)
    assert watched.get("/readyz").json() == {"status": "ok", "cache": "ok", "workers": "ok"}


def test_absent_workers_are_named(start_web, broker):
    get = start_web()
    assert get("/readyz").json()["absent"] == ["fetch", "store", "beat"]

    Heartbeats(broker.url).mark(["store", "beat"])
    broker.client().persist("presence:store")
    broker.client().persist("presence:beat")
    plain, strict = get("/readyz"), get("/readyz?strict")
    assert (plain.status_code, strict.status_code) == (200, 503)
    assert (plain.json()["workers"], plain.json()["absent"]) == ("down", ["fetch"])
    advice = "Not at work. Start `linkcard worker fetch`."
    assert plain.json()["detail"] == strict.json()["detail"] == advice
    assert not broker.client().exists(dispatch.PROBE_QUEUE)


def test_a_broker_that_answers_but_takes_no_task_is_noticed(start_web, broker):
    get = start_web()
    broker.client().execute_command("ACL", "SETUSER", "default", "-lpush")
    refusal = get("/readyz")
    assert refusal.status_code == 503
    assert refusal.json()["detail"].startswith("Tasks cannot be sent")
    broker.client().execute_command("ACL", "SETUSER", "default", "+lpush")
    assert get("/readyz").ok


def test_a_transport_that_cannot_be_imported_is_noticed(start_web, watched, tmp_path):
    hide = "import sys; sys.modules['kombu.transport.redis'] = None"
    (tmp_path / "sitecustomize.py").write_text(hide)
    refusal = start_web(PYTHONPATH=str(tmp_path))("/readyz")
    assert refusal.status_code == 503
    assert refusal.json()["detail"].startswith("Tasks cannot be sent (ModuleNotFoundError)")
    report = doctor(watched, "--timeout", "60", PYTHONPATH=str(tmp_path))
    assert report["broker"].startswith("FAULT: Tasks cannot be sent: import of kombu.transport")
