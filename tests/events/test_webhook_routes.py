import pytest

from events.models import EventType, Webhook
from events.webhooks import manage
from moderation.models import AuditEntry
from tests.events.feed_reader import client_of
from tests.support.sites import eventually, page

ROUTE = "/api/v1/webhooks"
ADDRESS = "https://chat.example/hooks/t0ken"  # No event is made, so it is never contacted.


def test_a_webhook_is_made_listed_and_deleted_and_its_secret_is_shown_once(api):
    made = api.post(ROUTE, {"url": "chat.example/hooks/t0ken#part"}).json()
    assert made.pop("secret").startswith("whsec_")
    assert (made["url"], made["types"], made["enabled"]) == (ADDRESS, EventType.values, True)
    assert api.get(ROUTE).json() == {"results": [made]}
    assert api.get(f"{ROUTE}/{made['id']}").json() == made
    assert api.delete(f"{ROUTE}/{made['id']}").status_code == 204
    assert api.get(ROUTE).json() == {"results": []}
    entries = AuditEntry.objects.filter(kind="webhook").order_by("id")
    assert [entry.action for entry in entries] == ["add", "delete"]
    assert "t0ken" not in str(list(entries.values()))


def test_another_accounts_webhook_cannot_be_reached(api):
    path, other = f"{ROUTE}/{api.post(ROUTE, {'url': ADDRESS}).json()['id']}", client_of("other")
    answers = [other.get(path), other.delete(path), other.patch(path, {"enabled": False})]
    answers += [other.get(f"{path}/deliveries"), other.post(f"{path}/resend")]
    assert {answer.status_code for answer in answers} == {404}
    assert other.get(ROUTE).json() == {"results": []}


def test_webhooks_need_their_scope_and_link_events_the_links_scope(api):
    assert client_of("a", ["preview", "links"]).get(ROUTE).status_code == 403
    client = client_of("a", ["webhooks"])
    assert client.post(ROUTE, {"url": ADDRESS, "types": ["link.created"]}).status_code == 403
    assert client.post(ROUTE, {"url": ADDRESS}).json()["types"] == EventType.values[:5]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "URL is missing"),
        ({"url": "ftp://chat.example"}, "Only http and https"),
        ({"url": "https://me:pw@chat.example"}, "user name or password"),
        ({"url": "https://chat.example:25"}, "not a web port"),
        ({"url": ADDRESS, "types": []}, "types"),
        ({"url": ADDRESS, "types": ["card.exploded"]}, "card.exploded"),
    ],
)
def test_bad_input_is_refused_with_its_cause(api, body, cause):
    problem = api.post(ROUTE, body).json()
    assert (problem["status"], cause in problem["detail"]) == (400, True), problem


def test_a_network_that_is_open_to_previews_is_not_open_to_webhooks(api, site):
    problem = api.post(ROUTE, {"url": site.url()}).json()
    assert (problem["code"], "LINKCARD_WEBHOOK_NETWORKS" in problem["detail"]) == (
        "invalid_url",
        True,
    )


def test_an_account_has_a_limited_number_of_webhooks(api, monkeypatch):
    monkeypatch.setattr(manage, "MAX_PER_ACCOUNT", 2)
    assert [api.post(ROUTE, {"url": ADDRESS}).status_code for _ in range(3)] == [201, 201, 400]


def test_deliveries_are_paged_newest_first(api, feed, receiver, site):
    site.routes["*"] = page()
    feed.send("m1", *(site.url(f"/{number}") for number in range(3)))
    ids = [feed.next()["id"] for _ in range(3)]
    first = api.get(f"{receiver.path}/deliveries?limit=2").json()
    second = api.get(first["next"]).json()
    assert [each["event_id"] for each in first["results"] + second["results"]] == ids[::-1]
    assert second["next"] is None


def test_staff_see_deliveries_and_send_them_again(staff, feed, receiver, site):
    site.routes["/"] = page()
    receiver.answer = lambda event: 410
    feed.send("m1", site.url())
    assert eventually(lambda: not Webhook.objects.get().is_enabled, 30)
    webhook, lists = Webhook.objects.get(), "/admin/events/"
    delivery = webhook.deliveries.get()
    pages = [f"webhook/{webhook.pk}/change/", "webhook/", f"delivery/?webhook={webhook.pk}"]
    for path in [*pages, f"delivery/{delivery.pk}/change/"]:
        text = staff.get(lists + path).text
        assert ("answered 410" in text, receiver.secret in text) == (True, False), path
    for path in ["webhook/", "delivery/"]:
        assert "answered 410" in staff.get(lists + path, {"q": webhook.account.name}).text
        assert "answered 410" not in staff.get(lists + path, {"q": "nobody"}).text

    def act(model, action, row):
        form = {"action": action, "_selected_action": [row.pk]}
        return staff.post(f"{lists}{model}/", form, follow=True).text

    receiver.answer = lambda event: 200
    assert "Switch it on first" in act("delivery", "resend", delivery)
    assert "Switched on 1 webhook." in act("webhook", "switch_on", webhook)
    assert "Queued 1 delivery again." in act("delivery", "resend", delivery)
    assert eventually(lambda: receiver.events, 30)
