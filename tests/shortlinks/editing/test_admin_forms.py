"""The admin's forms as a browser sends them: with every field, late, or twice."""

import re

import pytest
from bs4 import BeautifulSoup

from moderation.accounts import keys
from moderation.models import Account, ApiKey, AuditEntry
from shortlinks.clicks import buffer
from shortlinks.models import ShortLink
from tests.shortlinks.support import LINKS, TARGET, make, visit
from tests.support.sites import eventually, image

PAGE = "/admin/shortlinks/shortlink/"
KEYS = "/admin/moderation/apikey/"


def values_in(response):
    """What a browser would send for the page's main form."""
    form, values = BeautifulSoup(response.text, "html5lib").select_one("#content-main form"), {}
    for field in form.select("input[name]:not([type=submit]), textarea"):
        if field.get("type") != "checkbox" or field.has_attr("checked"):
            value = field.text if field.name == "textarea" else field.get("value", "")
            value = value or ("on" if field.get("type") == "checkbox" else "")
            values.setdefault(field["name"], []).append(value)
    return values


def page_of(code):
    return f"{PAGE}{ShortLink.objects.get(code=code).pk}/change/"


def test_a_form_that_is_saved_as_it_was_opened_changes_nothing(api, admin_client):
    rule = {"if": {"language": ["de", "pt-BR"], "before": "2040-01-01T00:00:00Z"}, "url": "tel:1"}
    before = make(
        api,
        code="a",
        tags=["Smith, John", '"Quoted"', "b"],
        rules=[rule],
        split=[{"url": f"{TARGET}?a=1,2", "weight": 0.5}],
        expires_at="2020-01-01T00:00:00.5Z",
        password="secret",
        enabled=False,
    )

    sent = admin_client.post(page_of("a"), values_in(admin_client.get(page_of("a"))))

    assert sent.status_code == 302
    assert api.get(f"{LINKS}/a").json() == before
    assert not AuditEntry.objects.exists()


def test_a_stale_form_keeps_the_others_edits_and_warns_of_a_clash(api, admin_client):
    make(api, code="a", title="First")
    stale = values_in(admin_client.get(page_of("a")))
    theirs = {"url": f"{TARGET}/new", "expires_at": "2040-01-01T00:00:00Z", "password": "x"}
    api.patch(f"{LINKS}/a", theirs | {"title": "Theirs", "card": {"title": "Card"}})

    clash = admin_client.post(page_of("a"), stale | {"title": "Mine", "tags": "b"})
    assert "somebody else has changed the title to “Theirs”" in clash.text
    assert api.get(f"{LINKS}/a").json()["tags"] == []
    assert admin_client.post(page_of("a"), values_in(clash)).status_code == 302

    link = api.get(f"{LINKS}/a").json()
    assert (link["title"], link["tags"], link["card"]["title"]) == ("Mine", ["b"], "Card")
    assert (link["url"], link["expires_at"]) == (theirs["url"], theirs["expires_at"])
    assert link["has_password"]


@pytest.mark.parametrize("fields", [{}, {"code": "fair", "password": "secret"}])
def test_a_double_click_makes_one_link(api, admin_client, fields):
    form = values_in(admin_client.get(f"{PAGE}add/")) | {"account": api.account.pk, "url": TARGET}

    sent = [admin_client.post(f"{PAGE}add/", form | fields).status_code for _ in range(2)]

    assert (sent, ShortLink.objects.count(), AuditEntry.objects.count()) == ([302, 302], 1, 1)


def test_a_password_is_set_by_a_double_click_and_removed(api, admin_client):
    make(api, code="a")
    form = values_in(admin_client.get(page_of("a"))) | {"password": "secret"}
    assert [admin_client.post(page_of("a"), form).status_code for _ in range(2)] == [302, 302]
    page = admin_client.get(page_of("a"))
    assert "secret" not in page.text + str(AuditEntry.objects.values())

    admin_client.post(page_of("a"), values_in(page) | {"remove_password": "on"})

    assert visit(api, "/s/a").status_code == 302


def test_rules_and_a_split_are_typed_one_to_a_line(api, admin_client):
    rules = "Country = de, AT device=iOS -> example.org/de\r\n\r\nafter=2030-03-04T09:30 tel:1"
    form = {"url": TARGET, "rules": rules, "split": f"70% {TARGET}/a\n{TARGET}/b"}

    admin_client.post(f"{PAGE}add/", form | {"account": api.account.pk})

    link = ShortLink.objects.get()
    assert link.rules == [
        {"if": {"country": ["DE", "AT"], "device": ["ios"]}, "url": "https://example.org/de"},
        {"if": {"after": "2030-03-04T09:30:00Z"}, "url": "tel:1"},
    ]
    assert [variant["weight"] for variant in link.split] == [70, 1]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"expires_at": "2020-01-01T00:00"}, "in the past"),
        ({"url": "http://testserver/s/a"}, "leads back"),
        ({"fallback_url": "http://testserver/s/a"}, "leads back"),
        ({"card_title": "x" * 2000}, "this has 2,000"),
        ({"rules": f"colour=red {TARGET}"}, "Rule 1"),
    ],
)
def test_a_likely_mistake_is_refused(api, admin_client, fields, cause):
    form = {"account": api.account.pk, "url": TARGET} | fields

    assert cause in admin_client.post(f"{PAGE}add/", form).text
    assert not ShortLink.objects.exists()


def test_a_search_gives_every_match(api, admin_client):
    make(api, code="spring")
    make(api, "https://münchen.example/Café", code="b", tags=["spring"], title="Old water mill")
    searches = {
        "spring": ["b", "spring"],
        "/s/spring": ["spring"],
        "café": ["b"],
        "münchen": ["b"],
        "mill  OLD": ["b"],
        "old windmill": [],
    }

    for text, codes in searches.items():
        listed = admin_client.get(PAGE, {"q": text}).context["cl"].result_list
        answered = api.get(LINKS, {"q": text}).json()["results"]
        assert [link.code for link in listed] == [link["code"] for link in answered] == codes, text


def test_a_links_history_is_all_of_it_and_only_it(api, admin_client):
    for code in ("a", "b"):
        admin_client.post(f"{PAGE}add/", {"account": api.account.pk, "url": TARGET, "code": code})
    link = api.patch(f"{LINKS}/a", {"url": "mailto:rota@example.org"}).json()
    api.patch(f"{LINKS}/a", {"url": "https://example.net/"})

    history = admin_client.get(page_of("a").replace("change", "history"), follow=True)
    search = admin_client.get("/admin/moderation/auditentry/", {"q": link["short_url"]})

    for response in (history, search):
        subjects = [entry.subject for entry in response.context["cl"].result_list]
        assert subjects == ["https://example.net/", "mailto:rota@example.org", TARGET]


def test_a_failed_image_is_explained_and_fetched_again_on_saving(api, admin_client, site):
    def card():
        return api.get(f"{LINKS}/a").json()["card"]

    make(api, code="a", card={"image_url": site.url("/a.jpg")})
    assert eventually(lambda: card()["image_failure"] == "http_error")
    page = admin_client.get(page_of("a"))
    assert "Save to try again" in page.text
    assert "http_error" not in page.text
    site.routes["/a.jpg"] = image()

    admin_client.post(page_of("a"), values_in(page))

    assert eventually(lambda: card()["image"])


def test_the_click_tables_add_up_and_the_qr_code_downloads(api, admin_client):
    make(api, code="a")
    for number in range(15):
        visit(api, "/s/a", {"Referer": f"https://site{number}.test/"})
    buffer.pending.flush()

    page = BeautifulSoup(admin_client.get(page_of("a")).text, "html5lib")

    tables = page.select(".clicks-shares tbody")
    assert [sum(int(td.text) for td in table.select("td + td")) for table in tables] == [15] * 4
    files = [admin_client.get(link["href"]) for link in page.select(".field-qr_code a")]
    assert [file["Content-Disposition"] for file in files] == [
        f'attachment; filename="a.{kind}"' for kind in ("svg", "png")
    ]
    assert "gone for good" in admin_client.get(page_of("a").replace("change", "delete")).text


def test_a_key_is_made_once_and_its_page_tells_its_state(api, admin_client):
    form = values_in(admin_client.get(f"{KEYS}add/")) | {"account": api.account.pk}
    [key] = {re.search(r"lc_\w{48}", admin_client.post(f"{KEYS}add/", form).text)[0] for _ in "ab"}
    row = ApiKey.objects.get(digest=keys.digest(key))
    assert ApiKey.objects.count() == 2  # With the `api` fixture's.
    assert "Revoke this key" in admin_client.get(f"{KEYS}{row.pk}/change/").text

    admin_client.post(KEYS, {"action": "revoke", "_selected_action": row.pk})

    page = admin_client.get(f"{KEYS}{row.pk}/change/").text
    assert (">Revoked<" in page, "Revoke this key" in page) == (True, False)
    assert key not in admin_client.post(f"{KEYS}add/", form, follow=True).text
    assert ApiKey.objects.count() == 2


def test_a_stale_form_of_an_account_or_key_undoes_nothing(api, admin_client):
    path = f"/admin/moderation/account/{api.account.pk}/change/"
    key_path = f"{KEYS}{ApiKey.objects.get().pk}/change/"
    stale, stale_key = (values_in(admin_client.get(each)) for each in (path, key_path))
    Account.objects.update(fetches_per_minute=7)
    ApiKey.objects.update(scopes=["preview"])

    assert "Somebody else" in admin_client.post(path, stale | {"fetches_per_minute": 9}).text
    admin_client.post(path, stale | {"name": "renamed"})
    admin_client.post(key_path, stale_key)

    assert Account.objects.values_list("name", "fetches_per_minute").get() == ("renamed", 7)
    assert ApiKey.objects.get().scopes == ["preview"]


def test_account_names_differ_by_more_than_case(api, admin_client):
    Account.objects.create(name="Über")
    path = "/admin/moderation/account/add/"

    response = admin_client.post(path, values_in(admin_client.get(path)) | {"name": "üBER"})

    assert "There is an account called Über already" in response.text
