import re

from tests.support.processes import ROOT

INTERNAL = {"PROMETHEUS_MULTIPROC_DIR"}
SOURCE = "\n".join(path.read_text() for path in (ROOT / "settings").rglob("*.py"))
# A row's first cell holds the name, and its second the default.
ROWS = dict(re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|", (ROOT / "docs/settings.md").read_text()))


def test_the_reference_has_exactly_the_settings_that_are_read():
    read = set(re.findall(r'\benv\.\w+\(\s*"(\w+)"', SOURCE)) - INTERNAL
    read |= set(re.findall(r'"((?:LINKCARD|AWS|DATABASE)_[A-Z0-9_]+)"', SOURCE))
    missing = [f"| `{name}` | DEFAULT | MEANING |" for name in sorted(read - ROWS.keys())]
    assert not missing, "Add to a table in docs/settings.md:\n" + "\n".join(missing)
    assert not ROWS.keys() - read, "Remove from docs/settings.md what settings/ does not read."


def test_the_reference_has_the_right_default_for_each_number():
    defaults = dict(re.findall(r'\benv\.number\(\s*"(\w+)", (\d+)', SOURCE))
    assert len(defaults) > 5
    assert {name: ROWS.get(name, "").strip() for name in defaults} == defaults
