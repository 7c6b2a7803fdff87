"""Every header that the API documents can be sent, or read, by a page of another origin."""

import asyncio
import re

import pytest
from django.test import Client

from linkcard import asgi_app
from tests.support.processes import ROOT

ORIGIN = "https://app.example"


@pytest.fixture(autouse=True)
def _allow_origin(settings):
    settings.CORS_ALLOWED_ORIGINS = [ORIGIN]


@pytest.fixture(scope="module")
def description():
    return Client().get("/api/schema").json()


def operations(description):
    for path, methods in description["paths"].items():
        for method, operation in methods.items():
            yield re.sub(r"\{\w+\}", "1", path), method, operation


def listed(response, header):
    return set(response[f"Access-Control-{header}"].lower().split(", "))


def preflight(client, path, method):
    headers = {"Origin": ORIGIN, "Access-Control-Request-Method": method.upper()}
    return client.options(path, headers=headers)


def test_each_operations_method_and_request_headers_are_allowed(client, description):
    schemes = description["components"]["securitySchemes"].values()
    in_headers = [scheme for scheme in schemes if scheme.get("in", "header") == "header"]
    keys = {scheme.get("name", "Authorization").lower() for scheme in in_headers}
    seen = set()
    for path, method, operation in operations(description):
        parameters = operation.get("parameters", [])
        wanted = keys | {each["name"].lower() for each in parameters if each["in"] == "header"}
        wanted |= {"content-type"} if "requestBody" in operation else set()
        response = preflight(client, path, method)
        assert wanted <= listed(response, "Allow-Headers"), path
        assert method in listed(response, "Allow-Methods"), path
        seen |= wanted
    assert {"idempotency-key", "x-end-user", "x-api-key", "authorization"} <= seen


def test_each_operations_response_headers_are_exposed(db, client, description):
    for path, method, operation in operations(description):
        answers = operation["responses"].values()
        wanted = {name.lower() for answer in answers for name in answer.get("headers", {})}
        refusal = client.generic(method.upper(), path, headers={"Origin": ORIGIN})
        assert "retry-after" in wanted
        assert wanted <= listed(refusal, "Expose-Headers"), path


def test_the_headers_that_the_manual_lists_work(client):
    manual = (ROOT / "docs/api.md").read_text()
    response = preflight(client, "/api/v1/links", "post")
    for verb, header in (("send", "Allow-Headers"), ("read", "Expose-Headers")):
        row = re.search(rf"(?m)^\| A page may {verb} \|(.*)", manual)[1]
        assert set(re.findall(r"`(.+?)`", row.lower())) == listed(response, header)


@pytest.mark.parametrize(("origin", "allowed"), [(ORIGIN, ORIGIN), ("https://other.example", "")])
def test_a_refusal_from_in_front_of_django_can_be_read_too(origin, allowed):
    headers = [(b"origin", origin.encode()), (b"content-length", b"%d" % 2**30)]
    scope = {"type": "http", "method": "POST", "path": "/api/v1/links", "headers": headers}
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(asgi_app.application(scope, None, send))
    answered = dict(sent[0]["headers"])
    assert (sent[0]["status"], answered[b"cache-control"]) == (413, b"no-store")
    assert answered.get(b"access-control-allow-origin", b"").decode() == allowed
