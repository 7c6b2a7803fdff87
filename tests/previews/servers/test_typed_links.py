import pytest

from fetcher import links
from tests.previews.servers.typed_links import HOSTS
from tests.support import shipped
from tests.support.sealed import run_sealed


@pytest.mark.parametrize("way_out", ["direct", "proxy"])
def test_only_a_link_without_a_scheme_falls_back_to_http(way_out):
    shipped.python()  # Built here, where packages can be had.
    module = "tests.previews.servers.typed_links"
    ran = run_sealed(module, way_out, hosts=HOSTS, capture_output=True, text=True, timeout=240)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize(
    ("typed", "is_guessed"),
    [
        *((typed, True) for typed in ["a.test", " //a.test/b:c", "www.a.test?b=https://c.test"]),
        *(
            (typed, False)
            for typed in ["HTTPS://a.test", "https:a.test", "a.test:8443", "10.0.0.1"]
        ),
    ],
)
def test_https_is_a_guess_only_without_a_scheme_and_a_port(typed, is_guessed):
    assert links.parse_link(typed).is_scheme_guessed == is_guessed
