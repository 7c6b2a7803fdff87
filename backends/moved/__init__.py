"""Keeps released import paths working, from the table of moved names.

Each released package calls `install` when it is imported. The project itself uses today's names.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from backends.moved.table import MOVED


def _old_names_by_module() -> dict[str, dict[str, str]]:
    """For each of today's modules, the old names that it has to answer to."""
    names: dict[str, dict[str, str]] = {}
    for old, new in MOVED.items():
        module, _, name = old.partition(":")
        if name:
            names.setdefault(MOVED.get(module, module), {})[name] = new
    return names


_OLD_NAMES = _old_names_by_module()
_OLD_PACKAGES = {old.rpartition(".")[0] for old in MOVED if ":" not in old} & MOVED.keys()


def install() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MOVED:
            return ModuleSpec(name, _MovedLoader(name, ""), is_package=name in _OLD_PACKAGES)
        if name in _OLD_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _OldNamesLoader(name, spec.origin)
            return spec
        return None


class _MovedLoader(SourceFileLoader):
    """Loads an old module path as today's module, the very same object."""

    def exec_module(self, module: ModuleType) -> None:
        today = import_module(MOVED[self.name])
        if self.name not in _OLD_PACKAGES:
            sys.modules[self.name] = today
            return

        # A package keeps its old name, under which `from package import child` looks for children.
        def forward(name: str) -> Any:
            if f"{self.name}.{name}" in MOVED:
                return import_module(f"{self.name}.{name}")
            return getattr(today, name)

        vars(module)["__getattr__"] = forward


class _OldNamesLoader(SourceFileLoader):
    """Loads one of today's modules, and lets it answer to the old names of its members."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_member, self.name)


def _member(module: str, old_name: str) -> Any:
    if old_name not in _OLD_NAMES[module]:
        raise AttributeError(f"module {module!r} has no attribute {old_name!r}")
    home, _, name = _OLD_NAMES[module][old_name].partition(":")
    return getattr(import_module(home), name)
