import importlib
import pkgutil
import re
import subprocess
import sys

import pytest

from backends.moved.table import MOVED
from tests.support.processes import ROOT

MODULES = [old for old in MOVED if ":" not in old]


def is_package(old):
    return any(other.startswith(f"{old}.") for other in MODULES)


@pytest.mark.parametrize("old", MOVED)
def test_an_old_name_gives_what_it_has_become(old):
    found, today = pkgutil.resolve_name(old), pkgutil.resolve_name(MOVED[old])
    if is_package(old):
        own = [name for name in vars(today) if name[0] != "_" and f"{old}.{name}" not in MOVED]
        assert all(getattr(found, name) is getattr(today, name) for name in own)
    else:
        assert found is today


@pytest.mark.parametrize("old", [old for old in MODULES if not is_package(old)])
def test_every_form_of_import_gives_the_same_module(old):
    package, _, leaf = old.rpartition(".")
    names = {}
    exec(f"import {old} as first\nfrom {package} import {leaf} as second", names)
    assert names["first"] is names["second"] is importlib.import_module(MOVED[old])


def test_an_unknown_name_is_still_an_error():
    with pytest.raises(ImportError):
        from fetcher.jobs.messages import Nothing  # noqa: F401


@pytest.mark.parametrize(
    "statement",
    [
        "from fetcher.match_keys import spot_of",
        "from fetcher.extraction.page import Reading",
        "from linkcard.cli import main",
        "from linkcard.asgi import application",
        "from linkcard.celery import app",
    ],
)
def test_an_old_name_works_as_a_programs_first_import(statement, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "settings.trusted")
    subprocess.run([sys.executable, "-c", statement], cwd=ROOT, check=True)


def test_the_source_uses_no_old_module():
    packages = [path.parent for path in ROOT.glob("*/__init__.py") if path.parent.name != "tests"]
    sources = [path for package in packages for path in package.rglob("*.py")]
    for path in (path for path in sources if "migrations" not in path.parts):
        for module, names in re.findall(r"^ *from (\S+) import (.*)", path.read_text(), re.M):
            used = {module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))}
            assert not used & set(MODULES), path
