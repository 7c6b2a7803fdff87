from datetime import datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator, default_token_generator
from django.test import Client

from dashboard import sign_in
from moderation.models import AuditEntry
from tests.support.sites import page


@pytest.fixture
def staff(pipeline):
    client = Client()
    client.force_login(User.objects.create_user("staff", is_staff=True))
    return client


def test_only_staff_get_the_page(pipeline, client, site):
    client.force_login(User.objects.create_user("visitor"))
    for visitor in (client, Client()):
        for response in (visitor.get("/"), visitor.post("/try", {"url": site.url()})):
            assert response["Location"].startswith("/admin/login/")
    assert not site.requests


def test_another_site_cannot_make_a_staff_browser_start_a_fetch(staff, site):
    site.routes["/"] = page()
    assert f'value="{site.url()}"' in staff.get("/", {"url": site.url()}).text
    staff.handler.enforce_csrf_checks = True
    assert staff.post("/try", {"url": site.url()}).status_code == 403
    assert not site.requests


def test_shortening_takes_a_permission(staff, site):
    shown = staff.post("/try", {"url": site.url()}, follow=True).text
    assert ("Refresh" in shown, "Shorten" in shown) == (True, False)
    assert staff.post("/shorten", {"url": site.url()}).status_code == 403


def test_a_refresh_is_on_the_audit_trail(staff, site):
    staff.post("/try", {"url": site.url(), "refresh": ""})
    assert AuditEntry.objects.filter(actor="staff", subject=site.url()).count() == 1


def test_a_takedown_shows_on_the_page_and_on_the_drop_in_routes(api, admin_client, site):
    site.routes["/"] = page("Secret")
    query = {"url": site.url()}
    assert "Secret" in admin_client.post("/try", query, follow=True).text
    api.post("/api/v1/takedowns", query | {"note": "Reported"})
    shown = admin_client.get("/", query).text
    assert ("This link was taken down" in shown, "Secret" in shown) == (True, False)
    assert "taken down" in admin_client.post("/shorten", query).text
    assert api.get("/compat/microlink", query).json()["code"] == "EFORBIDDENURL"
    assert api.get("/oembed", query).status_code == 404


def test_the_policy_allows_nothing_inline(staff):
    policy = staff.get("/")["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


def test_a_sign_in_link_needs_its_own_fresh_token(admin_user, monkeypatch):
    def signs_in(path):
        return "sessionid" in Client().get(path).cookies

    path = sign_in.path_for(admin_user)
    start = path.rpartition("/")[0]
    assert not signs_in(f"{start}/{default_token_generator.make_token(admin_user)}")
    assert not signs_in(f"{start}/é-%00")
    assert not signs_in(f"/sign-in/{10**30}/{path.rpartition('/')[2]}")
    with monkeypatch.context() as patch:
        later = datetime.now() + timedelta(days=4)  # noqa: DTZ005
        patch.setattr(PasswordResetTokenGenerator, "_now", lambda self: later)
        assert not signs_in(path)
    assert [signs_in(path), signs_in(path)] == [True, False]
