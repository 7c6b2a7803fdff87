"""Lists what programs can rely on, one fact a line: routes, fields, commands, flags, settings.

It also runs inside a released checkout, so it imports nothing of Linkcard's.
"""

import re
from pathlib import Path

from django.contrib.admindocs.views import simplify_regex
from django.core.management import BaseCommand, get_commands, load_command_class
from django.test import Client
from django.urls import URLResolver, get_resolver

LIBRARIES = ("django.", "drf_", "rest_framework")
REQUIRES = " requires "  # Unlike other facts, these may go, and must not be added.


def facts(root):
    return sorted({*_routes(get_resolver()), *_api(), *_commands(), *_settings(root)})


def _routes(resolver, prefix=""):
    for entry in resolver.url_patterns:
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from _routes(entry, pattern)
        else:
            yield "route " + re.sub(r"<[^>]*>", "*", simplify_regex(pattern))


def _api():
    document = Client().get("/api/schema").json()
    named = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            subject = f"{method.upper()} {path}"
            yield subject
            yield from (f"{subject} {fact}" for fact in _operation(operation, named))


def _operation(operation, named):
    yield f"is called {operation['operationId']}"
    for parameter in operation.get("parameters", []):
        name = f"{parameter['in']} {parameter['name']}"
        yield from _fields(f"takes {name}", parameter["schema"], named)
        if parameter.get("required"):
            yield f"requires {name}"
    for kind, body in operation.get("requestBody", {}).get("content", {}).items():
        yield from _fields(f"takes {kind} $", body["schema"], named)
        schema = _resolved(body["schema"], named)
        schema = _resolved(schema.get("items", schema), named)
        yield from (f"requires field {name}" for name in schema.get("required", []))
    for status, response in operation["responses"].items():
        yield f"answers {status}"
        for kind, body in response.get("content", {}).items():
            yield f"answers {status} {kind}"
            if status <= "400":  # An operation's errors all have one shape.
                yield from _fields(f"answers {status} $", body["schema"], named)


def _fields(place, schema, named):
    schema = _resolved(schema, named)
    if "type" in schema:
        yield f"{place}: {schema['type']}"
    if "default" in schema:
        yield f"{place} defaults to {schema['default']!r}"
    yield from (f"{place} may be {value!r}" for value in schema.get("enum", []))
    for name, field in schema.get("properties", {}).items():
        yield from _fields(f"{place}.{name}", field, named)
    if "items" in schema:
        yield from _fields(f"{place}[]", schema["items"], named)
    for keyword in ("allOf", "anyOf", "oneOf"):
        for part in schema.get(keyword, []):
            yield from _fields(place, part, named)


def _resolved(schema, named):
    return named[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def _commands():
    inherited = set(_arguments(BaseCommand()))
    for name, app in get_commands().items():
        if not app.startswith(LIBRARIES):
            own = set(_arguments(load_command_class(app, name))) - inherited
            yield f"command {name}"
            yield from (f"command {name} {fact}" for fact in own)


def _arguments(command):
    actions = command.create_parser("linkcard", "command")._actions
    positionals = [action for action in actions if not action.option_strings]
    for action in actions:
        for name in action.option_strings or [f"argument {positionals.index(action) + 1}"]:
            yield f"takes {name}" + (" alone" if action.nargs == 0 else "")
            yield from (f"takes {name} {choice}" for choice in action.choices or [])
            if action.required and action.nargs != "*":
                yield f"requires {name}"


def _settings(root):
    """tests/deployment/test_settings_reference.py holds these rows to what the code reads."""
    reference = (root / "docs/settings.md").read_text("utf-8")
    return [f"setting {name}" for name in re.findall(r"(?m)^\| `(\w+)` \|", reference)]


if __name__ == "__main__":
    print("\n".join(facts(Path.cwd())))
