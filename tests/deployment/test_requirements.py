"""What we import, what pyproject.toml declares and what the lock files pin must agree."""

import ast
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import shipped
from tests.support.processes import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
PACKAGES = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
STANDARD_LIBRARY = sys.stdlib_module_names | {"compression"}  # Imported only from Python 3.14 on.


def applicable(lines, extra=""):
    requirements = map(Requirement, lines)
    return [it for it in requirements if not it.marker or it.marker.evaluate({"extra": extra})]


def pins(file):
    lines = [line for line in (ROOT / file).read_text().splitlines() if not line.startswith("#")]
    return {it.name: str(it.specifier).removeprefix("==") for it in applicable(lines)}


def imported_modules():
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


@pytest.fixture(scope="module")
def installed():
    folders = shipped.python().parents[1].glob("lib/*/site-packages")
    found = metadata.distributions(path=list(map(str, folders)))
    return {canonicalize_name(it.name): it for it in found}


def test_our_processes_have_the_pinned_packages_and_no_others(installed):
    assert {name: it.version for name, it in installed.items()} == pins("requirements.txt")


def test_the_lock_holds_what_the_declared_dependencies_need_and_no_more(installed):
    needed, wanted = set(), applicable(PROJECT["dependencies"])
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        assert name in installed, f"{requirement} is not pinned. Run scripts/lock."
        assert requirement.specifier.contains(installed[name].version, prereleases=True)
        for extra in {"", *requirement.extras}:
            if (name, extra) not in needed:
                needed.add((name, extra))
                wanted += applicable(installed[name].requires or [], extra)
    unasked = installed.keys() - {name for name, _ in needed}
    assert not unasked, "Pinned, but nothing in pyproject.toml asks for it."


def test_development_uses_the_versions_that_are_shipped():
    assert pins("requirements.txt").items() <= pins("requirements-dev.txt").items()


def test_every_library_that_we_import_is_declared():
    lines = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["headless"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    provided = {
        module
        for module, names in metadata.packages_distributions().items()
        if declared & set(map(canonicalize_name, names))
    }
    imported = {module.partition(".")[0] for module in imported_modules()}
    assert not imported - provided - STANDARD_LIBRARY - set(PACKAGES)
