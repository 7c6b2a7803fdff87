"""Sites whose TLS a browser accepts give cards, and bad certificates stay refused."""

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from fetcher.egress.tls import issuers
from tests.previews.servers.authorities import issue, present
from tests.previews.servers.bare_tls import BareTLSSite
from tests.support.asking import card_of
from tests.support.sites import Listener, image, page, redirect

ROOT = issue("Test root")
MIDDLE = issue("Test intermediate", ROOT)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    path = tmp_path_factory.mktemp("roots") / "bundle.pem"
    path.write_bytes(ROOT.pem)
    return str(path)


@pytest.fixture(scope="module")
def rsa_key():
    return rsa.generate_private_key(65537, 2048)


@pytest.fixture
def secure_site(api, make_site, settings, bundle):
    settings.LINKCARD_CA_BUNDLE = bundle

    def make(by, issuer_at=None, ciphers=None, **options):
        site = make_site({"*": page("Parish", "/a.jpg"), "/a.jpg": image(90, 90)}, tls=True)
        options = {"address": site.address, "issuer_at": issuer_at} | options
        present(site, issue("Parish", by, **options), ciphers)
        return site

    yield make
    issuers._of_site.clear()
    issuers._files.clear()


def assert_refused(api, site):
    card = card_of(api, site.url())
    assert (card["status"], card["reason"], site.requests) == ("plain", "tls", [])


@pytest.mark.usefixtures("_each_way_out")
def test_a_missing_intermediate_is_fetched_once(api, site, secure_site):
    site.routes["/ca"] = {"body": MIDDLE.der}
    for parish in (secure_site(MIDDLE, site.url("/ca")) for _ in range(2)):
        card = card_of(api, parish.url())
        assert (card["title"], card["image"]["width"]) == ("Parish", 90)
        assert parish.connections == 4  # The refusal, its certificate, the page and the image.
    assert site.hits("/ca") == 1


@pytest.mark.parametrize(
    "file",
    [
        MIDDLE.pem,
        pkcs7.serialize_certificates([ROOT.certificate, MIDDLE.certificate], Encoding.DER),
    ],
    ids=["pem", "pkcs7"],
)
def test_two_intermediates_come_in_any_format_and_by_redirect(api, site, secure_site, file):
    lower = issue("Lower intermediate", MIDDLE, issuer_at=site.url("/moved"))
    site.routes |= {"/low": {"body": lower.der}, "/moved": redirect("/ca"), "/ca": {"body": file}}
    assert card_of(api, secure_site(lower, site.url("/low")).url())["title"] == "Parish"


def test_a_fetched_certificate_never_becomes_a_root(api, site, secure_site):
    rogue = issue("Rogue root")
    under_rogue = issue("Rogue intermediate", rogue, issuer_at=site.url("/0"))
    # To OpenSSL, whose names ignore case and spacing, this one is self-signed too.
    respelt = issue("ROGUE  root", rogue, key=rogue.key)
    for number, issuer in enumerate([rogue, under_rogue, respelt]):
        site.routes[f"/{number}"] = {"body": issuer.der}
        assert_refused(api, secure_site(issuer, site.url(f"/{number}")))
        assert site.hits(f"/{number}") == 1


def test_a_whole_chain_excuses_no_other_fault(api, site, secure_site):
    no_authority = issue("Another site", ROOT, is_authority=False)
    site.routes |= {"/ca": {"body": MIDDLE.der}, "/leaf": {"body": no_authority.der}}
    assert_refused(api, secure_site(MIDDLE, site.url("/ca"), days=-1))
    assert_refused(api, secure_site(MIDDLE, site.url("/ca"), address=site.address))
    assert_refused(api, secure_site(no_authority, site.url("/leaf")))


def test_an_issuer_that_cannot_be_had_leaves_the_site_refused(api, site, secure_site):
    site.routes |= {"/junk": page(), "/endless": {"endless": True}, "/loop": redirect("/loop")}
    for address in (None, "ldap:///cn=ca", *map(site.url, ["/gone", *site.routes])):
        assert_refused(api, secure_site(MIDDLE, address))


@pytest.mark.usefixtures("_each_way_out")
def test_an_issuers_address_is_under_the_guard(api, site, secure_site, dns):
    with Listener() as private:
        dns["inside.test"] = [private.address]
        site.routes["/hop"] = redirect(private.url())
        for address in (private.url(), f"http://inside.test:{private.port}/", site.url("/hop")):
            assert_refused(api, secure_site(MIDDLE, address))
    assert (private.connections, site.hits("/hop"), dns.asked) == (0, 1, ["inside.test"])


@pytest.mark.parametrize("cipher", ["AES256-GCM-SHA384", "AES128-SHA", "ECDHE-RSA-AES256-SHA"])
def test_older_ciphers_work(api, secure_site, rsa_key, cipher):
    assert card_of(api, secure_site(ROOT, ciphers=cipher, key=rsa_key).url())["title"] == "Parish"


@pytest.mark.parametrize("cipher", ["NULL-SHA256:@SECLEVEL=0", "AECDH-AES128-SHA:@SECLEVEL=0"])
def test_ciphers_without_secrecy_or_identity_are_refused(api, secure_site, rsa_key, cipher):
    parish = secure_site(ROOT, ciphers=cipher, key=rsa_key)
    assert (card_of(api, parish.url())["status"], parish.requests) == ("plain", [])


def test_a_site_need_not_announce_secure_renegotiation(api, secure_site, rsa_key):
    with BareTLSSite(tls=True) as old:
        old.issued = issue("Registry", ROOT, address=old.address, key=rsa_key)
        old.response = b"HTTP/1.1 200 OK\r\nContent-Length: 23\r\n\r\n<title>Registry</title>"
        assert card_of(api, old.url())["title"] == "Registry"
