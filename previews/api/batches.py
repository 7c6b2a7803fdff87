"""The links of a request for several cards, and the shape of its answer."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from fetcher.linkify import Markup, Span
from previews.api.parameters import MAX_BATCH
from previews.inputs import message_links


class Batch(NamedTuple):
    inputs: Sequence[Any]  # As they were given, so not always links or even text.
    skipped: int
    spans: Sequence[Span] = ()  # Where a message has each of them.

    @classmethod
    def of_list(cls, urls: Sequence[Any]) -> Self:
        return cls(urls[:MAX_BATCH], len(urls[MAX_BATCH:]))

    @classmethod
    def of_message(cls, text: str, markup: Markup) -> Self:
        spans, skipped = message_links.locate(text, MAX_BATCH, markup)
        return cls([span.text for span in spans], skipped, spans)

    def answer(self, outcomes: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """The response's body. `outcomes` has a `card` or an `error` for each input."""
        results = [
            {"input": given, **outcome}
            for given, outcome in zip(self.inputs, outcomes, strict=True)
        ]
        for result, span in zip(results, self.spans, strict=False):
            result.update(start=span.start, end=span.end)
        return {"results": results, "skipped": self.skipped}
