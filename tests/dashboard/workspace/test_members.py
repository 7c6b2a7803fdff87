import re

from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from dashboard.models import Invitation, Membership
from dashboard.people import invitations
from events.models import Webhook
from linkcard import first_start
from moderation.accounts import keys
from tests.dashboard.workspace.support import Person
from tests.support.staff import PASSWORD, command, said


def invite(owner, role="editor", **fields):
    owner.send("invitations", role=role, **fields)
    return Invitation.objects.latest("pk").url


def join(link, name="new", password=PASSWORD):
    form = {"username": name, "password1": password, "password2": password}
    return Client().post(link, form, follow=True)


def roles():
    return dict(Membership.objects.values_list("user__username", "role"))


def test_an_invitation_admits_one_person_who_is_not_staff(owner):
    link = invite(owner)
    assert link in owner.get("members").text
    assert "already exists" in join(link, "ADA").text
    assert "too common" in join(link, password="password").text
    assert said(join(link)) == "You have joined Mill as editor."
    assert join(link, "late").status_code == 404
    assert roles() == {"ada": "owner", "new": "editor"}
    assert not User.objects.filter(is_staff=True).exists()


def test_somebody_with_a_sign_in_joins_by_a_click_and_can_switch(owner):
    link, zed = invite(owner, "viewer"), Person("zed", "Bakery")
    assert "still unused" in said(owner.send(link))
    assert "Join as zed" in zed.get(link).text
    assert zed.user.memberships.count() == 1
    assert "Switch to <bdi>Bakery" in zed.send(link).text


def test_an_invitation_ends_by_time_by_hand_and_with_its_makers_role(owner):
    other = Person("bea")
    old, withdrawn, orphan, good = invite(owner), invite(owner), invite(other), invite(owner)
    first, second = Invitation.objects.order_by("pk")[:2]
    Invitation.objects.filter(pk=first.pk).update(expires_at=timezone.now())
    owner.send(f"invitations/{second.pk}/withdraw")
    owner.send(f"members/{other.member.pk}/role", role="editor", seen="owner")
    links = (old, withdrawn, orphan, good.rpartition(".")[0], good)
    assert [Client().get(link).status_code for link in links] == [404] * 4 + [200]
    invitations.sweep()
    assert not Invitation.objects.filter(pk=first.pk).exists()


def test_only_owners_see_invitations(owner):
    link = invite(owner, "owner")
    assert link not in Person("eli", role="editor").get("members").text


def test_the_last_owner_stays(owner):
    me = f"members/{owner.member.pk}"
    for path in (f"{me}/role", f"{me}/remove", "members/leave"):
        assert "needs an owner" in said(owner.send(path, role="viewer", seen="owner"))
    Person("bea")
    assert "not in an account" in owner.send("members/leave").text
    assert owner.get("members").status_code == 404


def test_a_stale_form_does_not_undo_another_owners_change(owner):
    path = f"members/{Person('eli', role='editor').member.pk}/role"
    Person("bea").send(path, role="viewer", seen="editor")
    assert "Somebody else" in said(owner.send(path, role="editor", seen="editor"))
    assert roles()["eli"] == "viewer"


def test_a_double_click_makes_one_thing(owner):
    hook = {"url": "https://hooks.example/in", "types": "link.created"}
    for _ in range(2):
        owner.send("invitations", role="viewer", once="a")
        owner.send("keys", scopes="links", once="b")
        owner.send("webhooks", hook, once="c")
    made = (Invitation.objects, owner.account.keys, Webhook.objects)
    assert [rows.count() for rows in made] == [1, 1, 1]


def test_an_owners_key_is_shown_once_and_never_moderates(owner):
    assert owner.send("keys", scopes=["links", "moderate"]).status_code == 400
    key = re.search(r"lc_\w{48}", owner.send("keys", scopes="links").text)[0]
    assert keys.find_caller(key).scopes == {"links"}
    assert key not in owner.get("keys").text
    assert "Revoked" in owner.send(f"keys/{owner.account.keys.get().pk}/revoke").text


def test_a_webhook_shows_its_secret_once_and_names_what_is_wrong(owner):
    refused = owner.send("webhooks", url="ftp://hooks.example", types="link.created")
    assert "http" in refused.context["form"].errors["url"][0]
    made = owner.send("webhooks", url="hooks.example/in", types="link.created")
    webhook = Webhook.objects.get()
    assert webhook.secret in made.text
    page = owner.send(f"webhooks/{webhook.pk}", action="off").text
    assert ("Switch on" in page, webhook.secret in page) == (True, False)


def test_the_first_owner_comes_from_the_first_start_a_command_or_the_admin(db, client):
    assert "/app/" in first_start.welcome()
    join(command("invite", "Bakery").split()[-1], "zed")
    client.force_login(User.objects.get(username="admin"))
    account = Membership.objects.get(user__username="zed").account
    assert client.get(f"/app/{account.pk}/").status_code == 404  # Being staff gives no role.
    form = {"account": account.pk, "role": "owner"}
    page = client.post("/admin/dashboard/invitation/add/", form, follow=True)
    join(re.search(r'class="secret">([^<]+)', page.text)[1], "bea")
    assert roles() == dict.fromkeys(("admin", "zed", "bea"), "owner")


def test_a_host_that_the_operator_reserves_is_one_accounts(editor, admin_client, settings):
    settings.LINKCARD_SHORT_HOSTS = {"go.test": "https://go.test"}
    form, zed = {"domain": "go.test", "account": editor.account.pk}, Person("zed", "Bakery")
    admin_client.post("/admin/shortlinks/reservedhost/add/", form)
    assert "Reserved for you" in editor.get("hosts").text
    assert 'value="go.test" selected' in editor.get("?").text
    assert all("go.test" not in zed.get(page).text for page in ("hosts", "?", "links/new"))
    link = {"url": "mailto:mill@example.org", "domain": "go.test"}
    assert [who.post("shorten", link).status_code for who in (zed, editor)] == [400, 302]
