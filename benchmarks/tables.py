"""Markdown tables, and their places in the docs."""

import math
import re
from pathlib import Path

DOCUMENT = Path(__file__).resolve().parents[1] / "docs/performance.md"
README = DOCUMENT.parents[1] / "README.md"


def number(value):
    """Three significant digits, or all before the point."""
    if not value or isinstance(value, int):
        return f"{value:,.0f}"
    decimals = min(max(2 - math.floor(math.log10(abs(value))), 0), 3)
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def publish(sections, document=DOCUMENT):
    """Replaces what stands between `<!-- NAME -->` and `<!-- /NAME -->`."""
    text = document.read_text()
    for name, content in sections.items():
        found = re.search(rf"<!-- {name} -->\n(.*?)<!-- /{name} -->", text, re.DOTALL)
        if found is None:
            raise ValueError(f"{document} has no markers for {name}.")
        text = f"{text[: found.start(1)]}{content}\n{text[found.end(1) :]}"
    document.write_text(text)
