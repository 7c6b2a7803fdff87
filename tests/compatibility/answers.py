"""Requests with what a client relies on in their answers, in a form that can be recorded."""

import csv
import hashlib
import io
import re

import requests

PASSWORD = "a recorded test password"
BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"}


def ask(stack, request):
    response = stack.request(**request)
    kind = response.headers.get("Content-Type", "")
    answer = {"status": response.status_code}
    if response.is_redirect:
        answer["location"] = response.headers["Location"]
    elif response.content and kind == "application/problem+json":
        answer["code"] = response.json()["code"]  # The wording may change.
    elif response.content and kind == "application/json":
        answer["json"] = response.json()
    elif kind.startswith("image/"):
        answer |= {"type": kind, "sha256": hashlib.sha256(response.content).hexdigest()}
    return answer


def exported_links(stack):
    printed = stack.run("export_links", "--account", "shop").stdout
    return list(csv.DictReader(io.StringIO(printed)))


def without_additions(today, released):
    """`today` less the fields that `released` does not have, at every depth."""
    if isinstance(today, dict) and isinstance(released, dict):
        shared = [name for name in released if name in today]
        return {name: without_additions(today[name], released[name]) for name in shared}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(without_additions, today, released))
    return today


class Admin(requests.Session):
    """A browser at the admin."""

    def __init__(self, stack):
        super().__init__()
        self.trust_env = False
        self.base = f"{stack.base}/admin/"

    def open(self, path):
        return self.get(self.base + path, timeout=60, allow_redirects=False)

    def submit(self, path, **fields):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.open(path).text)[1]
        fields["csrfmiddlewaretoken"] = token
        response = self.post(self.base + path, fields, timeout=60, allow_redirects=False)
        assert response.status_code == 302, response.text

    def sign_in(self):
        self.submit("login/", username="keeper", password=PASSWORD)
