import pytest
from django.contrib.auth.models import Permission, User

from moderation.models import AuditEntry
from shortlinks.clicks import buffer
from shortlinks.models import ShortLink
from tests.shortlinks.support import TARGET, make, visit

PAGE = "/admin/shortlinks/shortlink/"


@pytest.fixture
def staff(api, client):
    client.force_login(User.objects.create_superuser("root"))
    return client


def page_of(code):
    return f"{PAGE}{ShortLink.objects.get(code=code).pk}"


def test_staff_make_edit_and_delete_a_link_on_the_record(api, staff):
    form = {"account": api.account.pk, "url": "example.org/ü", "tags": "a, b", "card_title": "Own"}
    assert staff.post(f"{PAGE}add/", form).status_code == 302
    link = ShortLink.objects.get()
    assert (link.url, link.tags, link.card_title) == (
        "https://example.org/%C3%BC",
        ["a", "b"],
        "Own",
    )
    assert visit(api, f"/s/{link.code}").status_code == 302

    staff.post(f"{PAGE}{link.pk}/change/", form | {"url": TARGET})
    assert visit(api, f"/s/{link.code}")["Location"] == TARGET

    staff.post(f"{PAGE}{link.pk}/delete/", {"post": "yes"})
    assert visit(api, f"/s/{link.code}").status_code == 410
    entries = AuditEntry.objects.order_by("id")
    assert [entry.action for entry in entries] == ["add", "change", "delete"]
    assert all(link.short_url in entry.note for entry in entries)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"code": "taken"}, "This code is taken"),
        ({"code": "a b"}, "reserved"),
        ({"url": "ftp://example.org"}, "must be http, https, "),
        ({"card_image_url": "ftp://example.org"}, "Only http and https"),
        ({"account": ""}, "required"),
    ],
)
def test_the_form_shows_why_a_link_is_refused(api, staff, fields, cause):
    make(api, code="taken")

    response = staff.post(f"{PAGE}add/", {"account": api.account.pk, "url": TARGET} | fields)

    assert cause in response.text
    assert ShortLink.objects.count() == 1


def test_a_links_page_charts_its_clicks(api, staff):
    make(api, code="fair", title="<script>")
    for _ in range(3):
        visit(api, "/s/fair", {"Referer": "https://news.example/", "CF-IPCountry": "NO"})
    visit(api, "/s/fair", {"User-Agent": "curl/8"})
    buffer.pending.flush()

    page = staff.get(f"{page_of('fair')}/change/").text

    assert "3 by people, 1 by bots</title>" in page
    assert 'width="16" height="90"' in page
    assert "<td>news.example</td><td>3</td>" in page
    assert "<td>NO</td><td>3</td>" in page
    assert 'value="&lt;script&gt;"' in page


def test_the_list_finds_a_link_by_its_address_code_or_target(api, staff):
    short_url = make(api, code="fair")["short_url"]
    make(api, "https://example.net/", code="other")

    for text in (short_url, f"{short_url}+", "fair", "example.org"):
        found = staff.get(PAGE, {"q": text}).context["cl"].result_list
        assert [link.code for link in found] == ["fair"]


def test_chosen_links_are_pinned_or_deleted_together(api, staff):
    make(api, code="a")
    make(api, code="b")
    chosen = {"_selected_action": list(ShortLink.objects.values_list("pk", flat=True))}

    staff.post(PAGE, chosen | {"action": "pin"})
    assert ShortLink.objects.filter(pinned=True).count() == 2
    staff.post(PAGE, chosen | {"action": "delete_selected", "post": "yes"})
    assert ShortLink.objects.exclude(deleted_at=None).count() == 2


def test_staff_who_may_only_look_get_a_page_without_a_form(api, client):
    make(api, code="fair", tags=["food"])
    reader = User.objects.create_user("reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_shortlink"))
    client.force_login(reader)

    assert TARGET in client.get(f"{page_of('fair')}/change/").text
    assert client.post(f"{page_of('fair')}/change/", {"url": "example.net"}).status_code == 403
