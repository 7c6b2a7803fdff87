"""Short ways to act as a member of staff."""

import io

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.management import call_command

PASSWORD = "a long test password"
CARDS = "/admin/previews/card/"
TAKE_DOWN = "/admin/moderation/takedown/add/"


def make_supporter(name="support"):
    user = get_user_model().objects.create_user(name, password=PASSWORD, is_staff=True)
    user.groups.add(apps.get_model("auth.Group").objects.get(name="Support"))
    return user


def sign_in(page, stack, name):
    """Makes a member of Support in the stack, and signs the browser in."""
    stack.python(f"from tests.support.staff import make_supporter; make_supporter({name!r})")
    page.goto(f"{stack.base}/admin/")
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()


def find(client, pasted):
    return client.get(f"{CARDS}find/", {"url": pasted}, follow=True)


def act(client, path, action, rows):
    chosen = {"action": action, "_selected_action": [row.pk for row in rows]}
    return client.post(path, chosen, follow=True)


def take_down(client, addresses, reach="url", **more):
    form = {"addresses": addresses, "reach": reach, "category": "abuse", "note": "Ticket 7"}
    return client.post(TAKE_DOWN, form | more, follow=True)


def said(response):
    return " ".join(map(str, response.context["messages"]))


def command(*arguments):
    """Run one in this process. Returns all that it printed."""
    printed = io.StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=printed)
    return printed.getvalue()
