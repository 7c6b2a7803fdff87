"""Small sites that reproduce faults of other previewers, each with the right card."""

import io
import json
from pathlib import Path

import pytest
from PIL import Image

from tests.support.asking import card_of

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.json"))


@pytest.mark.parametrize("parser", ["lexbor", "html5lib"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(api, make_site, settings, parser, path):
    settings.LINKCARD_PARSER = parser
    case = json.loads(path.read_bytes())
    site = make_site(case["routes"])

    card = card_of(api, site.origin + case["start"], include="raw")

    facts = card | card["raw"] | {"published_at": (card["published_at"] or "")[:10]}
    if card["image"]:
        facts["image_size"] = list(
            Image.open(io.BytesIO(api.get(card["image"]["url"]).content)).size
        )
    expected = json.loads(json.dumps(case["expect"]).replace("{origin}", site.origin))
    assert {name: facts.get(name) for name in expected} == expected
