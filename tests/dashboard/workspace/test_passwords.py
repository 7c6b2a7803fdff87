import re

import pytest
from django.core.management import CommandError
from django.test import Client

from dashboard.models import Membership
from tests.dashboard.workspace.support import Person, code_of, enrol, is_signed_in, sign_in
from tests.support.staff import PASSWORD, command

NEW = "another long password"
TWICE = {"new_password1": NEW, "new_password2": NEW}


def link_for(owner, person):
    page = owner.post(f"members/{person.member.pk}/reset")
    return re.search(r'id="secret">([^<]+)', page.text)[1] if page.status_code == 200 else None


def join_elsewhere(person):
    Membership.objects.create(
        account=Person("zed", "Bakery").account, user=person.user, role="viewer"
    )


def test_an_owners_link_works_once_and_ends_the_old_sessions(owner):
    eli = Person("eli", role="editor")
    link = link_for(owner, eli)
    assert [Client().post(link, TWICE).status_code for _ in range(2)] == [302, 404]
    assert (is_signed_in(eli), is_signed_in(sign_in("eli", NEW))) == (False, True)


def test_a_reset_leaves_the_second_factor(owner):
    eli, browser = Person("eli", role="editor"), Client()
    enrol(eli.user)
    assert browser.post(link_for(owner, eli), TWICE).status_code == 302
    assert not is_signed_in(browser)
    assert not is_signed_in(sign_in("eli", NEW))


def make_staff(person):
    person.user.is_staff = True
    person.user.save()


@pytest.mark.parametrize("widen", [join_elsewhere, make_staff])
def test_an_owner_cannot_take_over_who_has_other_rights_even_by_an_older_link(owner, widen):
    eli = Person("eli", role="viewer")
    earlier = link_for(owner, eli)
    widen(eli)
    assert link_for(owner, eli) is None
    assert "Reset password" not in owner.get("members").text
    assert Client().post(earlier, TWICE).status_code == 404
    as_operators = earlier.replace(f"/{owner.user.pk}/", "/0/")
    assert Client().post(as_operators, TWICE).status_code == 404


def test_a_link_ends_with_its_makers_ownership(owner):
    link = link_for(owner, Person("eli", role="viewer"))
    owner.member.delete()
    assert Client().get(link).status_code == 404


def test_the_operators_command_helps_anybody(db):
    Person("root", is_staff=True)
    Client().post(command("reset_password", "Root").strip(), TWICE)
    assert is_signed_in(sign_in("root", NEW))
    with pytest.raises(CommandError, match="nobody"):
        command("reset_password", "nobody")


def test_both_the_app_and_a_recovery_code_reset_it_without_help(owner, client, no_back_off):
    key, codes = enrol(owner.user)

    def ask(recovery_code, code):
        form = {"username": "ada", "recovery_code": recovery_code, "code": code}
        return client.post("/app/forgotten", form)

    for wrong in [("aaaa", code_of(key)), (codes[0], code_of(key, 9)), (codes[0], codes[1])]:
        assert ask(*wrong).status_code == 200
    assert client.post(ask(codes[0], code_of(key)).url, TWICE).url == "/app/sign-in"
    assert ask(codes[0], code_of(key, 1)).status_code == 200
    owner.user.refresh_from_db()
    assert owner.user.check_password(NEW)


def test_changing_it_takes_the_old_one_and_guesses_are_throttled(owner):
    other = sign_in("ada")
    owner.post("/app/profile", TWICE | {"password": PASSWORD})
    assert (is_signed_in(owner), is_signed_in(other)) == (True, False)
    for _ in range(5):
        assert "not your password" in owner.post("/app/profile", TWICE | {"password": "x"}).text
    assert "Too many" in owner.post("/app/profile", TWICE | {"password": NEW}).text
