from contextlib import ExitStack

import hypothesis
import pytest
from django.db import connection
from rest_framework.test import APIClient

from backends import current
from backends.db import silence
from backends.process import embedded
from imaging import references
from moderation import change_feed
from moderation.accounts import keys
from moderation.models import Account, Scope
from previews.upkeep import domain_health
from tests.support.browser import open_page
from tests.support.processes import Redis
from tests.support.sites import NETWORK, Site, ca_bundle, eventually
from tests.support.stack import Stack
from tests.support.staff import make_supporter

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _forget_process_state():
    yield
    silence._last_answer = None  # Or a test that polled would leave it looking silent.
    change_feed.drop_mirrors()
    references.forget_known_icons()
    domain_health._tallies.clear()  # Or the next test that flushes would store them.
    for primitive in (current.cache, current.counters, current.queues):
        primitive.cache_clear()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Tables are emptied between tests, which the audit trail refuses. Stacks keep the guard."""
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER IF EXISTS audit_no_delete")


@pytest.fixture
def make_site():
    with ExitStack() as sites:
        yield lambda *args, **options: sites.enter_context(Site(*args, **options))


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture(scope="session")
def _embedded_worker():
    with embedded.worker():
        yield


@pytest.fixture
def pipeline(transactional_db, _embedded_worker, settings):
    """The embedded size's Celery worker in this process, without beat, allowed at test sites."""
    settings.LINKCARD_ALLOW_NETWORKS = [NETWORK]
    settings.LINKCARD_CA_BUNDLE = str(ca_bundle())
    yield
    eventually(lambda: not current.queues().backlog().running)


@pytest.fixture
def api(pipeline):
    """A client of the API in this process, whose key has every scope and no limit."""
    account = Account.objects.create(name="tests", fetches_per_minute=0)
    client = APIClient(headers={"X-API-Key": keys.create(account, Scope.values)})
    client.default_format = "json"
    client.account = account
    return client


@pytest.fixture
def staff(api, client):
    """A member of the Support group, signed in to the admin of the `api` fixture's service."""
    client.force_login(make_supporter())
    return client


@pytest.fixture
def browser_page():
    with open_page() as page:
        yield page


@pytest.fixture(scope="session")
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def embedded_stack():
    with Stack("embedded", env={"LINKCARD_CORS_ORIGINS": "*"}) as stack:
        yield stack


@pytest.fixture(scope="session")
def full_stack():
    with Stack("full", webs=2, fetchers=2) as stack:
        yield stack


@pytest.fixture(params=["embedded", "full"])
def stack(request):
    """The running service, in each size. It is shared: use sites of your own, and break nothing."""
    return request.getfixturevalue(f"{request.param}_stack")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests of one shared stack go to one xdist worker, so that it is started once."""
    for item in items:
        chosen = getattr(item, "callspec", None) and item.callspec.params.get("stack")
        for size in ("full", "embedded"):
            if chosen == size or f"{size}_stack" in item.fixturenames:
                item.add_marker(pytest.mark.xdist_group(size))
                break
