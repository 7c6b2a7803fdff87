"""CPU time on documents made to be costly: python -m benchmarks.extraction_limits

The baseline is a harmless page of the same size, 2 MB of short paragraphs, read by Lexbor.
"""

import time

from fetcher.extraction import read_page
from tests.support.hostile_pages import BODIES, HEAD, hostile_page, repeated


def seconds(body: bytes, parser: str) -> float:
    start = time.process_time()
    read_page(body, "https://example.org/page", parser=parser)
    return time.process_time() - start


if __name__ == "__main__":
    seconds(b"", "html5lib")  # Imports it.
    baseline = seconds((HEAD + repeated(f"<p>{'Some words. ' * 8}</p>")).encode(), "lexbor")
    print(f"{'baseline':36}{baseline * 1000:6.0f} ms")
    for name in BODIES:
        times = {parser: seconds(hostile_page(name), parser) for parser in ("lexbor", "html5lib")}
        cells = (f"{t * 1000:6.0f} ms {t / baseline:5.1f}x {parser}" for parser, t in times.items())
        print(f"{name:35}", *cells, flush=True)
