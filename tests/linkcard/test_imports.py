"""A cycle of imports fails only in a process that happens to enter it at the wrong module."""

import ast
from graphlib import TopologicalSorter

from tests.deployment.test_requirements import PACKAGES
from tests.support.processes import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
}


def imported_on_loading(path):
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


def test_no_modules_import_each_other():
    graph = {name: set(imported_on_loading(path)) for name, path in MODULES.items()}
    assert set(TopologicalSorter(graph).static_order()) >= MODULES.keys()  # Or it names a cycle.
