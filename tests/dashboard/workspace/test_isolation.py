"""Nobody sees or changes another account's anything, on any route. The table is `routes.py`."""

import json
import re
from contextlib import contextmanager

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from moderation.models import AuditEntry
from tests.dashboard.workspace.furnished import Furnished
from tests.dashboard.workspace.routes import ROUTES, Api, NoAccount, Page
from tests.dashboard.workspace.support import enrol

MARK = "canary"
RANKS = ["viewer", "editor", "owner"]
HOW = "Add it to tests/dashboard/workspace/routes.py, whose docstring says how."


def routes(patterns=None, prefix="", namespace=""):
    """Each route's name, whole pattern and view."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(each.pattern)
        if not hasattr(each, "url_patterns"):
            yield (namespace + each.name if each.name else pattern), pattern, each.callback
        elif each.namespace != "admin":
            inner = f"{namespace}{each.namespace}:" if each.namespace else namespace
            yield from routes(each.url_patterns, pattern, inner)


def requests_of(kind):
    known = ((name, pattern) for name, pattern, _ in routes() if name in ROUTES)
    return [
        (*route, each) for route in known for each in ROUTES[route[0]] if isinstance(each, kind)
    ]


def parameters_of(pattern):
    return re.findall(r"<(?:\w+:)?(\w+)>", pattern)


def send(client, name, pattern, request, ids, key=""):
    """Returns the status and the body."""
    wanted = {each: request.ids.get(each, each) for each in parameters_of(pattern)}
    assert set(wanted.values()) <= ids.keys(), f"Give Furnished.ids a value for {name}: {wanted}"
    path = reverse(name, kwargs={each: ids[source] for each, source in wanted.items()})
    data = filled(request.data, ids)
    if request.method == "GET":
        response = client.get(path, data | {"wait": 0}, headers={"X-API-Key": key})
    elif isinstance(request, Page):
        response = client.post(path, data)
    else:
        body, headers = json.dumps(data), {"X-API-Key": key}
        response = client.generic(request.method, path, body, "application/json", headers=headers)
    return response.status_code, response.getvalue().decode(errors="replace")


def filled(data, ids):
    match data:
        case dict():
            return {name: filled(value, ids) for name, value in data.items()}
        case bytes():
            return SimpleUploadedFile("links.csv", data)
        case str():
            return data.format_map(ids)
    return data


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.fixture(autouse=True)
def _no_fetches(db, monkeypatch):
    """No worker runs here, so nothing is queued for one or waited for."""
    monkeypatch.setattr("fetcher.jobs.dispatch._send_all", lambda payloads: None)
    monkeypatch.setattr("backends.waiting.block", lambda watches, seconds: None)


@pytest.fixture
def ours():
    return Furnished(MARK)


@pytest.fixture
def theirs():
    return Furnished("stranger")


def test_the_table_knows_every_route_and_no_other():
    found = {name for name, _, _ in routes()}
    assert not found - ROUTES.keys(), f"No test says who may use this route. {HOW}"
    assert not ROUTES.keys() - found, "This route is gone. Remove it from routes.py."


def test_the_table_has_every_method_of_the_api_and_excuses_no_accounts_page():
    for name, pattern, view in routes():
        listed = ROUTES.get(name, [])
        if api := getattr(view, "cls", None):
            methods = {m.upper() for m in api.http_method_names if hasattr(api, m)}
            walked = {each.method for each in listed if isinstance(each, Api)}
            assert methods - {"OPTIONS", "HEAD"} <= walked, f"{name} lacks an Api(method). {HOW}"
        if "account_id" in parameters_of(pattern):
            assert {type(each) for each in listed} == {Page}, f"{name} needs a Page(role). {HOW}"


@pytest.mark.parametrize("role", RANKS)
def test_a_member_may_do_what_the_role_allows_and_each_change_is_audited(ours, role):
    person, before = ours.people[role], ours.rows()
    for name, pattern, request in requests_of(Page):
        with undone():
            entries = AuditEntry.objects.filter(via="app", actor=person.user.username)
            status, _ = send(person, name, pattern, request, ours.ids)
            if RANKS.index(role) < RANKS.index(request.role):
                assert (status, ours.rows()) == (403, before), (name, request)
                continue
            assert status in (200, 302), (name, request)
            is_last_owner_leaving = (name, role) == ("workspace:leave", "owner")
            if request.method == "POST" and request.is_audited and not is_last_owner_leaving:
                assert entries.exists(), (name, request)


def test_another_accounts_owner_finds_no_page_of_ours(ours, theirs):
    before = ours.rows()
    for name, pattern, request in requests_of(Page):
        status, body = send(theirs.people["owner"], name, pattern, request, ours.ids)
        assert (status, MARK in body) == (404, False), (name, request)
    assert ours.rows() == before


def test_our_ids_open_nothing_under_their_own_account(ours, theirs):
    before, ids = ours.rows(), ours.ids | {"account_id": theirs.account.pk}
    for name, pattern, request in requests_of(Page):
        with undone():
            status, body = send(theirs.people["owner"], name, pattern, request, ids)
            assert (MARK in body, ours.rows()) == (False, before), (name, request)
            assert status == 404 or parameters_of(pattern) == ["account_id"], (name, request)
            assert status < 500, (name, request)


def test_another_accounts_key_reaches_nothing_of_ours(ours, theirs):
    before = ours.rows()
    mixed = ours.ids | {"webhook_id": theirs.ids["webhook_id"]}
    for name, pattern, request in requests_of(Api):
        for ids in (ours.ids, mixed):
            with undone():
                keyed = ids | {"key": theirs.key}
                status, body = send(Client(), name, pattern, request, keyed, theirs.key)
                assert (MARK in body, ours.rows()) == (False, before), (name, request)
                if (
                    ids is ours.ids
                    and parameters_of(pattern)
                    and "key" not in parameters_of(pattern)
                ):
                    assert status in (403, 404), (name, request)


def test_the_same_requests_work_with_our_own_key(ours):
    """Or the refusals above would prove nothing."""
    for name, pattern, request in requests_of(Api):
        if set(parameters_of(pattern)) - {"key"}:
            with undone():
                status, _ = send(Client(), name, pattern, request, ours.ids, ours.key)
                assert status < 300 or (status == 403 and "takedown" in name), (name, request)


def test_a_viewers_session_is_no_key_and_no_way_into_staff_pages(ours, theirs):
    viewer, before = ours.people["viewer"], ours.rows()
    for name, pattern, request in requests_of(Api):
        status, body = send(viewer, name, pattern, request, ours.ids | {"key": "none"})
        assert (status, MARK in body) == (401, False), (name, request)
    for name, pattern, _ in requests_of(NoAccount):
        if not parameters_of(pattern):
            assert MARK not in theirs.people["owner"].get(f"/{pattern}").text, name
    for path in ("/", "/admin/", "/admin/shortlinks/shortlink/"):
        assert viewer.get(path).status_code == 302
    assert ours.rows() == before


def test_every_page_needs_a_whole_sign_in(ours):
    owner = ours.people["owner"]
    enrol(owner.user)
    before = ours.rows()
    for name, pattern, request in requests_of(Page):
        for visitor in (Client(), owner):
            assert send(visitor, name, pattern, request, ours.ids) == (302, ""), (name, request)
    assert ours.rows() == before


def test_an_id_too_large_for_the_database_is_not_found(ours):
    for name, pattern, request in requests_of(Page):
        for parameter in parameters_of(pattern):
            ids = ours.ids | {parameter: 10**30}
            assert send(ours.people["owner"], name, pattern, request, ids)[0] == 404, name
