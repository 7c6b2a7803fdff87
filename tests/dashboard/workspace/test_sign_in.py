import base64
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from dashboard import sign_in as one_time
from moderation.models import AuditEntry
from tests.dashboard.workspace.support import Person, code_of, enrol, is_signed_in, sign_in
from tests.support.staff import PASSWORD, command

CODE = "/app/sign-in/code"


@pytest.fixture
def root(db):
    return Person("root", is_staff=True, is_superuser=True).user


def key_on(page):
    return base64.b32decode(re.search(r'id="totp-key">(\w+)', page.text)[1])


def test_a_visitor_is_sent_to_sign_in_and_back(owner, client):
    first = client.get("/app/")
    assert (first.status_code, first.url) == (302, "/app/sign-in?next=/app/")
    assert 'href="/app/"' in client.get("/", follow=True).text
    keys = f"/app/{owner.account.pk}/keys"
    form = {"username": " Ada ", "password": PASSWORD}
    assert client.post(client.get(keys).url, form).url == keys


@pytest.mark.parametrize(
    "onward", ["//other.test/", "https://other.test", "/\\other.test", "/a\nb"]
)
def test_signing_in_leads_to_no_other_site(owner, onward):
    assert owner.get("/app/sign-in", {"next": onward}).url == "/app/"


def test_a_form_sent_after_the_session_ended_leads_back_to_its_page(owner, client):
    page = f"/app/{owner.account.pk}/members"
    sent = client.post(f"{page}/leave", headers={"Referer": f"http://testserver{page}"})
    assert sent.url == f"/app/sign-in?next={page}"


def test_a_form_from_another_site_changes_nothing(owner):
    owner.handler.enforce_csrf_checks = True
    refusal = owner.post("keys", {"scopes": "links"})
    assert (refusal.status_code, "Nothing was changed" in refusal.text) == (403, True)
    assert not owner.account.keys.exists()


def test_guesses_are_throttled_across_both_sign_in_pages_and_spellings(root, client):
    for name in ("root", "ROOT", "Root", "rOOt"):
        sign_in(name, "wrong")
    sign_in("root", "wrong", "/admin/login/")
    refusal = client.post("/app/sign-in", {"username": "root", "password": PASSWORD})
    assert (refusal.status_code, "Retry-After" in refusal) == (429, True)


def test_setting_up_takes_the_password_and_a_code_and_signs_other_browsers_out(owner):
    other, path = sign_in("ada"), "/app/profile/two-factor"
    key = key_on(owner.get(path))
    assert key != key_on(other.get(path))
    owner.post(path, {"code": code_of(key), "password": "wrong"})
    assert "wrong" in owner.post(path, {"code": code_of(key, 9), "password": PASSWORD}).text
    assert not TOTPDevice.objects.exists()
    shown = owner.post(path, {"code": code_of(key), "password": PASSWORD})
    codes = set(re.findall(r"(?:\w{4}-){3}\w{4}", shown.text))
    assert len(codes) == StaticToken.objects.count() == 10
    assert not StaticToken.objects.filter(token__in=[c.replace("-", "") for c in codes])
    assert (is_signed_in(owner), is_signed_in(other)) == (True, False)
    assert AuditEntry.objects.filter(kind="second factor of", actor="ada").count() == 1


@pytest.mark.parametrize("way_in", ["/app/sign-in", "/admin/login/", "one-time link"])
def test_no_way_in_skips_the_code(root, way_in):
    key, _ = enrol(root)
    if way_in == "one-time link":
        client = Client()
        client.get(one_time.path_for(User.objects.get(pk=root.pk)))
    else:
        client = sign_in("root", path=way_in)
    pages = ["/", "/admin/", "/admin/auth/user/", "/admin/password_change/", "/app/profile"]
    for page in [*pages, "/app/profile/two-factor"]:
        asked = client.get(page, follow=True)
        assert (asked.request["PATH_INFO"], "totp-key" in asked.text) == (CODE, False)
    before, code = client.session.session_key, code_of(key)
    assert client.post(f"{CODE}?next=/admin/", {"code": f"{code[:3]} {code[3:]}"}).url == "/admin/"
    assert client.session.session_key != before
    assert {client.get(page).status_code for page in pages} == {200}


def test_a_code_of_either_kind_works_once(owner, no_back_off):
    key, codes = enrol(owner.user)
    for code in (code_of(key), f" {codes[0].upper()} "):
        first, second = sign_in("ada"), sign_in("ada")
        first.post(CODE, {"code": code}), second.post(CODE, {"code": code})
        assert (is_signed_in(first), is_signed_in(second)) == (True, False)


def test_a_wrong_code_makes_even_the_right_one_wait(owner, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 3600
    key, _ = enrol(owner.user)
    sign_in("ada").post(CODE, {"code": code_of(key, 9)})
    assert "Too many wrong codes" in sign_in("ada").post(CODE, {"code": code_of(key)}).text


@pytest.mark.parametrize(
    ("of_whom", "free"),
    [("nobody", [True, True]), ("staff", [True, False]), ("everyone", [False] * 2)],
)
def test_the_operator_says_who_needs_two_factors(owner, root, settings, of_whom, free):
    sessions = [sign_in("ada"), sign_in("root")]
    settings.LINKCARD_REQUIRE_TWO_FACTOR = of_whom
    assert list(map(is_signed_in, sessions)) == free


def test_staff_who_must_are_led_through_the_set_up(root, settings):
    settings.LINKCARD_REQUIRE_TWO_FACTOR = "staff"
    client = sign_in("root", path="/admin/login/")
    key = key_on(client.get("/admin/", follow=True))
    assert 'href="/admin/"' in client.post(f"{CODE}?next=/admin/", {"code": code_of(key)}).text
    assert client.get("/admin/").status_code == 200


def test_new_codes_and_removal_take_the_password(owner, no_back_off):
    _, codes = enrol(owner.user)
    owner.post(CODE, {"code": codes[0]})
    owner.post("/app/profile/two-factor", {"action": "remove", "password": "wrong"})
    owner.post("/app/profile/two-factor", {"action": "renew", "password": PASSWORD})
    assert "wrong" in sign_in("ada").post(CODE, {"code": codes[1]}).text
    owner.post("/app/profile/two-factor", {"action": "remove", "password": PASSWORD})
    assert is_signed_in(sign_in("ada"))


def test_the_operator_can_remove_a_lost_second_factor_and_never_sees_it(owner, admin_client):
    key, _ = enrol(owner.user)
    page = f"/admin/otp_totp/totpdevice/{TOTPDevice.objects.get().pk}"
    assert key.hex() not in admin_client.get(f"{page}/change/").text
    admin_client.post(f"{page}/delete/", {"post": "yes"})
    assert is_signed_in(sign_in("ada"))
    enrol(owner.user)
    command("reset_password", "ada", "--remove-two-factor")
    assert is_signed_in(sign_in("ada"))


def test_answers_that_need_no_session_do_not_vary_by_cookie(owner):
    assert "Cookie" not in owner.get("/api/v1/links").get("Vary", "")
