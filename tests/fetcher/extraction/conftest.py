import pytest

from fetcher.extraction import read_page


@pytest.fixture(params=["lexbor", "html5lib"])
def parser(request):
    return request.param


@pytest.fixture
def read(parser):
    """Reads a document with each parser in turn."""

    def read(html, url="https://valley.example/news/mill", content_type=""):
        return read_page(
            html.encode() if isinstance(html, str) else html, url, content_type, parser
        )

    return read
