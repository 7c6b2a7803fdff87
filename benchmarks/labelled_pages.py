"""A folder of saved pages, ID.html, with a manifest of one JSON object a line.

{"id": "mill", "url": "https://…", "labels": {"title": "…", "author": ["…"], "date": "2021-10-09"}}

Labels may also be "price", "rating" and "duration_minutes": a number, or a list of right ones.
So may "site_name" and "image", as text. A line may give the page's "type", such as "forum" or
"product", and list the labels that the page lacks under "absent".
"""

import argparse
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fetcher.urls import domain_at


@dataclass(frozen=True)
class LabelledPage:
    path: Path
    url: str
    labels: dict[str, Any]
    type: str = ""
    absent: tuple[str, ...] = ()

    @property
    def is_held_out(self) -> bool:
        """True for a third of all sites. Nobody who writes rules may look at their pages."""
        return hashlib.sha256(domain_at(self.url).encode()).digest()[0] % 3 == 0


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="holds ID.html for each line of the manifest")
    parser.add_argument("--manifest", type=Path, help="default: FOLDER/manifest.jsonl")
    parser.add_argument("--parser", choices=("lexbor", "html5lib"), default="lexbor")
    return parser


def load(folder: Path, manifest: Path | None) -> list[LabelledPage]:
    manifest = manifest or folder / "manifest.jsonl"
    if not manifest.is_file():
        raise SystemExit(f"There is no manifest at {manifest}.")
    rows = [json.loads(line) for line in manifest.read_bytes().splitlines() if line.strip()]
    return [
        LabelledPage(
            folder / f"{row['id']}.html",
            row["url"],
            row.get("labels", {}),
            row.get("type", ""),
            tuple(row.get("absent", ())),
        )
        for row in rows
    ]
