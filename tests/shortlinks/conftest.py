import pytest

from shortlinks.clicks import buffer


@pytest.fixture(autouse=True)
def _empty_click_buffer(monkeypatch):
    monkeypatch.setattr(buffer, "pending", buffer.Buffer())


@pytest.fixture
def short_host(settings):
    settings.LINKCARD_SHORT_HOSTS = {"go.test": "https://go.test"}
    return "go.test"
