"""How fetches present themselves: the User-Agent and its page, the language, and signatures."""

import base64
import hashlib
import re
import time

import msgspec
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from django.core.exceptions import ImproperlyConfigured

from fetcher.jobs import identity
from fetcher.jobs.messages import FetchState, WorkerRequest
from settings import bot
from tests.support.asking import card_of
from tests.support.sites import image, page, redirect

PUBLIC_URL = "https://cards.example"
DIRECTORY = "/.well-known/http-message-signatures-directory"
KEY = Ed25519PrivateKey.generate()
PEM = KEY.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()


@pytest.fixture
def signing(settings):
    settings.LINKCARD_PUBLIC_URL, settings.LINKCARD_BOT_KEY = PUBLIC_URL, KEY.private_bytes_raw()


def verified(headers, components, key):
    """Checks a signature as a site would, and gives its parameters."""
    parameters = headers["Signature-Input"].removeprefix("sig1=")
    names = re.match(r"\((.*?)\)", parameters)[1].split()
    assert names == list(components)
    base = "".join(f"{name}: {components[name]}\n" for name in names)
    signature = base64.b64decode(headers["Signature"].removeprefix("sig1=").strip(":"))
    public = Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(key["x"] + "="))
    public.verify(signature, f'{base}"@signature-params": {parameters}'.encode())
    found = dict(re.findall(r';(\w+)="?([^";]+)', parameters))
    canonical = f'{{"crv":"Ed25519","kty":"OKP","x":"{key["x"]}"}}'.encode()
    assert base64.urlsafe_b64decode(found["keyid"] + "=") == hashlib.sha256(canonical).digest()
    assert int(found["created"]) <= time.time()
    assert int(found["created"]) < int(found["expires"])
    return found


def test_every_request_names_a_page_about_the_bot_and_a_language(api, client, site, settings):
    settings.LINKCARD_PUBLIC_URL, settings.LINKCARD_ACCEPT_LANGUAGE = PUBLIC_URL, "fi,sv;q=0.8"
    settings.LINKCARD_OBEY_ROBOTS = True
    site.routes |= {"/": page("The mill", "/a"), "/a": image()}
    card_of(api, site.url())
    assert {each.path for each in site.requests} >= {"/robots.txt", "/", "/a"}
    for request in site.requests:
        assert request.headers["User-Agent"].endswith(f"; +{PUBLIC_URL}/bot)")
        assert request.headers["Accept-Language"] == "fi,sv;q=0.8"
        assert "Signature" not in request.headers
    assert client.get(DIRECTORY).status_code == 404


@pytest.mark.parametrize("obeys_robots", [False, True])
def test_the_page_gives_the_way_to_opt_out_that_works_here(db, client, settings, obeys_robots):
    settings.LINKCARD_OBEY_ROBOTS = obeys_robots
    settings.LINKCARD_BOT_CONTACT = "mailto:bots@cards.example"
    text = client.get(identity.BOT_PAGE).text
    assert ("User-agent: LinkcardBot\nDisallow: /" in text) == obeys_robots
    assert ("Answer 403" in text) != obeys_robots
    assert 'href="mailto:bots@cards.example"' in text


@pytest.mark.usefixtures("signing")
def test_each_request_is_signed_for_its_own_host_with_the_published_key(
    api, client, site, make_site, settings
):
    settings.LINKCARD_OBEY_ROBOTS = True
    other = make_site({"/": redirect("/mill"), "/mill": page("The mill", "/a"), "/a": image()})
    site.routes["/"] = redirect(other.url())
    assert card_of(api, site.url())["image"]

    directory = client.get(DIRECTORY)
    (key,) = directory.json()["keys"]
    assert key.keys() == {"kty", "crv", "x", "kid"}
    proof = verified(directory.headers, {'"@authority";req': "cards.example"}, key)
    assert proof["tag"] == "http-message-signatures-directory"
    nonces = []
    for request in site.requests + other.requests:
        headers = request.headers
        assert headers["Signature-Agent"] == f'"{PUBLIC_URL}"'
        covered = {'"@authority"': headers["Host"], '"signature-agent"': f'"{PUBLIC_URL}"'}
        parameters = verified(headers, covered, key)
        assert parameters["tag"] == "web-bot-auth"
        nonces.append(parameters["nonce"])
    assert len(set(nonces)) == len(nonces) >= 6


@pytest.mark.usefixtures("signing")
def test_a_browser_which_would_pass_a_signature_to_any_host_gets_none():
    order = WorkerRequest(journey=FetchState("https://a.test/", "render"), user_agent="Bot")
    assert b"Signature" not in msgspec.json.encode(identity.signed(order))


@pytest.mark.parametrize("text", [PEM, PEM.splitlines()[1], PEM.replace("\n", "\\n")], ids=len)
def test_a_key_is_read_as_people_paste_it(monkeypatch, text):
    monkeypatch.setenv("KEY", text)
    assert bot.signing_key("KEY", PUBLIC_URL) == KEY.private_bytes_raw()


@pytest.mark.parametrize(
    ("text", "public_url", "cause"),
    [("key.pem", PUBLIC_URL, "openssl genpkey"), (PEM, "http://cards.example", "needs an https")],
    ids=["no key", "no https"],
)
def test_a_key_that_cannot_work_is_refused(monkeypatch, text, public_url, cause):
    monkeypatch.setenv("KEY", text)
    with pytest.raises(ImproperlyConfigured, match=cause):
        bot.signing_key("KEY", public_url)
