"""A chat's side of the feed, for the `api` fixture."""

from rest_framework.test import APIClient

from events import relay
from events.models import FollowedLink, Recheck, ShortLinkChange
from moderation.accounts import keys
from moderation.models import Account, Scope
from tests.support.sites import eventually


def client_of(name, scopes=Scope.values):
    account, _ = Account.objects.get_or_create(name=name)
    client = APIClient(headers={"X-API-Key": keys.create(account, scopes)})
    client.default_format = "json"
    return client


class FeedReader:
    def __init__(self, client):
        self.client, self.cursor = client, 0

    def send(self, ref, *urls, **options):
        body = {"urls": urls, "ref": ref, "wait": 0} | options
        response = self.client.post("/api/v1/previews", body)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def read(self, **query):
        page = self.client.get("/api/v1/events", {"since": self.cursor} | query).json()
        self.cursor = page["cursor"]
        return page["results"]

    def next(self):
        """The next event, once there is one."""
        [event] = self.read(wait=30, limit=1)
        return event

    def rest(self):
        """The unread events, once the relay has nothing left to do."""
        due = FollowedLink.objects.exclude(due_at=None)
        work = (Recheck.objects.all(), ShortLinkChange.objects.all(), due)
        relay.look_at_everything()
        assert eventually(lambda: not any(rows.exists() for rows in work), 30)
        return self.read()


def outline(*events):
    return [(each["type"], each["refs"], each["card"] and each["card"]["title"]) for each in events]
