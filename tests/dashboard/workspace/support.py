"""Short ways to make people and act as them."""

from django.contrib.auth.models import User
from django.test import Client
from django_otp.oath import TOTP
from django_otp.plugins.otp_totp.models import TOTPDevice

from dashboard.models import Membership
from dashboard.people import two_factor
from moderation import audit
from moderation.models import Account
from shortlinks import links
from tests.support.staff import PASSWORD

SHELL = audit.shell_user()
# Pages fetch the cards of their links. The address policy refuses this port without a lookup.
TARGET = "http://127.0.0.1:9/mill"


class Person(Client):
    """A signed-in member's browser. Paths without a leading slash are those of their account."""

    def __init__(self, name, account="Mill", role="owner", **fields):
        super().__init__()
        self.account = Account.objects.get_or_create(name=account)[0]
        self.user = User.objects.create_user(name, password=PASSWORD, **fields)
        self.member = Membership.objects.create(account=self.account, user=self.user, role=role)
        self.force_login(self.user)

    def generic(self, method, path, *args, **options):
        is_relative = not path.startswith(("/", "http:"))
        path = f"/app/{self.account.pk}/{path}" if is_relative else path
        return super().generic(method, path, *args, **options)

    def send(self, path, data=None, **fields):
        return self.post(path, (data or {}) | fields, follow=True)

    def link(self, url=TARGET, **fields):
        return links.create(self.account, url=url, **fields)


def code_of(key, steps=0):
    """What an authenticator app shows for this key, `steps` half minutes from now."""
    return f"{TOTP(key, drift=steps).token():06}"


def enrol(user):
    """Turns the second factor on. Returns the app's key and the recovery codes."""
    device = TOTPDevice(user=user, name="app")
    codes = two_factor.turn_on(device, code_of(device.bin_key), SHELL)
    TOTPDevice.objects.filter(user=user).update(last_t=-1)
    return device.bin_key, codes


def sign_in(name, password=PASSWORD, path="/app/sign-in"):
    client = Client()
    client.post(path, {"username": name, "password": password})
    return client


def is_signed_in(client):
    return client.get("/app/profile").status_code == 200
