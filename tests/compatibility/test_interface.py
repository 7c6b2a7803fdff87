"""Programs written for a release keep working: its interface may grow, and loses nothing."""

from pathlib import Path

import pytest

from tests.compatibility import interface
from tests.compatibility.interface import REQUIRES
from tests.support.processes import ROOT

RECORDED = sorted(Path(__file__).parent.glob("formats/*/interface.txt"))


@pytest.fixture(scope="module")
def today():
    return set(interface.facts(ROOT))


@pytest.fixture(params=RECORDED, ids=lambda path: path.parent.name)
def released(request):
    return set(request.param.read_text("utf-8").splitlines())


def test_every_released_route_field_command_flag_and_setting_is_there(released, today):
    assert sorted(fact for fact in released - today if REQUIRES not in fact) == []


def test_no_released_operation_or_command_requires_more(released, today):
    demands = sorted(fact for fact in today - released if REQUIRES in fact)
    assert [fact for fact in demands if fact.partition(REQUIRES)[0] in released] == []
