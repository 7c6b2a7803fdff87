from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dashboard.workspace.forms import campaign
from moderation.models import AuditEntry
from shortlinks import links
from shortlinks.models import ShortLink
from tests.dashboard.workspace.support import TARGET, Person
from tests.support.staff import said


def listed(person, **query):
    return [link.code for link, _ in person.get("?", query).context["rows"]]


def opened(person, link):
    """The simple fields of the link's form, as a browser would send them."""
    form = person.get(f"links/{link.pk}/edit").context["form"]
    return {name: form[name].value() for name in ("url", "title", "tags", "snapshot")}


def test_pasting_a_link_twice_gives_one_short_link(editor):
    pages = [editor.send("shorten", url=f" {TARGET} ", token=token) for token in "aab"]
    assert {page.context["made"] for page in pages} == {ShortLink.objects.get()}
    assert "had this link already" in said(pages[2])
    assert AuditEntry.objects.filter(actor="eli", via="app").count() == 1


@pytest.mark.parametrize("url", ["", "javascript:alert(1)", "http://", "a\0b"])
def test_a_bad_link_is_refused_and_what_was_typed_stays(editor, url):
    page = editor.send("shorten", url=url, utm_source="radio")
    assert (page.status_code, 'value="radio"' in page.text) == (400, True)
    assert list(page.context["form"].errors) == ["url"]


@pytest.mark.parametrize(
    ("pasted", "target"),
    [
        (f"<{TARGET}>", TARGET),
        (f"Look: the old mill ({TARGET}).", TARGET),
        (f"[The mill]({TARGET})", TARGET),
        (f"看这个{TARGET}", TARGET),
        (f"{TARGET}/a plan.", f"{TARGET}/a%20plan."),
        (f"example.org/out?to={TARGET}", f"https://example.org/out?to={TARGET}"),
        (f"sms:1?body=see {TARGET}", f"sms:1?body=see%20{TARGET}"),
        (f"{TARGET} {TARGET}/2", None),
        (f"Either {TARGET} or {TARGET}/2", None),
    ],
)
def test_each_address_input_takes_one_link_as_apps_share_it(owner, pasted, target):
    names = ("url", "fallback_url", "rules-0-url", "split-0-url")
    others = {"rules-0-country": "DE", "split-1-url": f"{TARGET}/b"}
    page = owner.post("links/new", dict.fromkeys(names, pasted) | others)
    if target is None:
        assert page.text.count("more than one link") == len(names)
    else:
        assert set(ShortLink.objects.get().targets) == {target, f"{TARGET}/b"}


def test_a_tag_is_offered_once_however_it_is_spelt(owner):
    owner.link(tags=["Print"]), owner.link(tags=["print"])
    page = owner.get("?tag=PRINT").text
    assert '<option value="print" selected>' in page
    assert page.lower().count('<option value="print"') == 2  # The filter, and the suggestions.


def test_a_form_sent_after_the_sign_in_ended_says_that_nothing_changed(owner):
    owner.logout()
    assert "Nothing was changed" in said(owner.send("shorten", url=TARGET))


def test_campaign_inputs_change_only_their_own_parameters(editor):
    editor.send("shorten", url=f"{TARGET}?a=%7e&utm_term=x#top", utm_source="a & b")
    link = ShortLink.objects.get()
    assert link.url == f"{TARGET}?a=%7e&utm_term=x&utm_source=a%20%26%20b#top"
    form = opened(editor, link) | {"initial-utm_term": "x", "initial-utm_source": "a & b"}
    editor.send(f"links/{link.pk}/edit", form, utm_term="", utm_source="a & b")
    assert ShortLink.objects.get().url == f"{TARGET}?a=%7e&utm_source=a%20%26%20b#top"


@given(st.dictionaries(st.sampled_from(list(campaign.EXAMPLES)), st.text(min_size=1)))
def test_any_campaign_reads_back(parameters):
    url = campaign.with_parameters("https://example.org/?id=1#a?b", parameters)
    assert campaign.parameters_of(url) == parameters
    assert (parse_qsl(urlsplit(url).query)[0], urlsplit(url).fragment) == (("id", "1"), "a?b")


def test_the_form_sets_every_field(editor):
    rows = {
        "rules-7-device": ["ios", "android"],
        "rules-7-url": f"{TARGET}/app",
        "rules-0-country": "de; at",
        "rules-0-after": "2030-01-01T09:30",
        "rules-0-url": f"{TARGET}/de",
        "rules-new-url": "",
        "split-0-url": f"{TARGET}/a",
        "split-0-weight": "70",
        "split-1-url": f"{TARGET}/b",
    }
    limits = {"max_visits": 5, "starts_at": "2030-01-01T00:00", "fallback_url": f"{TARGET}/over"}
    editor.send(
        "links/new", rows | limits, url=TARGET, code="sale", password="flour", disabled="on"
    )
    link = ShortLink.objects.get()
    assert link.rules == [
        {"if": {"device": ["ios", "android"]}, "url": f"{TARGET}/app"},
        {"if": {"country": ["DE", "AT"], "after": "2030-01-01T09:30:00Z"}, "url": f"{TARGET}/de"},
    ]
    assert [variant["weight"] for variant in link.split] == [70, 1]
    assert (link.max_visits, link.has_password, link.enabled) == (5, True, False)
    assert "DE or AT, and it is after 01 Jan 2030, 09:30" in editor.get(f"links/{link.pk}").text
    form = editor.get(f"links/{link.pk}/edit").text
    assert ('value="DE, AT"' in form, 'flour"' in form) == (
        True,
        False,
    )


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"rules-0-country": "Germany", "rules-0-url": TARGET}, "Rule 1"),
        ({"rules-0-url": f"{TARGET}/lone"}, "needs a condition"),
        ({"split-0-weight": "nan", "split-0-url": TARGET}, "weight is a number"),
        ({"split-0-weight": "half", "split-0-url": TARGET}, "weight is a number"),
    ],
)
def test_a_bad_row_is_named_and_kept(editor, row, cause):
    page = editor.send("links/new", row, url=TARGET)
    assert (page.status_code, cause in page.text) == (400, True)
    assert all(f'name="{name}" value="{value}"' in page.text for name, value in row.items())


def test_a_stale_form_keeps_the_others_edit_and_warns_of_a_clash(editor):
    link = editor.link(title="Old")
    form, path = opened(editor, link), f"links/{link.pk}/edit"
    links.edit(link.pk, {"url": f"{TARGET}/new", "title": "Theirs"})
    assert said(editor.send(path, form, tags="mine")) == "Saved: tags."
    assert "somebody else has changed the title" in editor.send(path, form, title="Mine").text
    link.refresh_from_db()
    assert (link.url, link.title, link.tags) == (f"{TARGET}/new", "Theirs", ["mine"])


def test_the_history_names_each_target_that_a_link_has_had(owner):
    link = owner.send("shorten", url=TARGET, tags="print").context["made"]
    page = owner.send(f"links/{link.pk}/edit", opened(owner, link), url=f"{TARGET}/2").text
    assert f"<small>Target: {TARGET}/2</small>" in page
    assert f"<small>Target: {TARGET}; Tags: print</small>" in page


def test_search_filters_order_and_pages(owner):
    owner.link(code="cafe", title="Café menu", tags=["print"])
    owner.link(code="off", enabled=False, tags=["print"])
    assert listed(owner, q="menu café") == ["cafe"]
    assert listed(owner, tag="print", order="oldest") == ["cafe", "off"]
    assert listed(owner, state="disabled") == ["off"]
    for number in range(25):
        owner.link(code=f"code{number}")
    assert listed(owner, page=2) == ["off", "cafe"]
    for junk in ({"page": "x"}, {"q": "\0"}, {"state": "?"}, {"page": 10**30}):
        assert owner.get("?", junk).context["complaint"]
    assert owner.get("?", {"made": 10**30}).context["made"] is None


def test_many_links_change_at_once_and_the_page_says_how_many_did(owner):
    made = [owner.link(tags=["Old", "x"]), owner.link(tags=["new"]), Person("zed", "Bakery").link()]
    chosen = {"link": [f"{made[0].pk},{made[1].pk}", made[2].pk]}

    def apply(action, **fields):
        return said(owner.send("links/bulk", chosen, action=action, **fields))

    assert apply("add_tags", tags="New") == "Changed 1 link. 1 needed no change."
    assert apply("remove_tags", tags="old") == "Changed 1 link. 1 needed no change."
    assert apply("disable") == "Changed 2 links."
    assert "future" in apply("expire", expires_at="2001-01-01T00:00")
    assert "Nothing was changed" in apply("add_tags", tags="a|b")
    found = [(link.tags, link.enabled) for link in ShortLink.objects.order_by("pk")]
    assert found == [(["x", "New"], False), (["new"], False), ([], True)]


def test_deleting_asks_first(owner):
    form = {"link": owner.link().pk, "action": "delete"}
    assert "never be used again" in owner.send("links/bulk", form).text
    assert ShortLink.objects.live().exists()
    assert said(owner.send("links/bulk", form, confirmed="yes")) == "Deleted 1 link."


def test_qr_codes_are_downloads(owner):
    path = f"links/{owner.link(code='sale').pk}/qr"
    for kind in ("svg", "png"):
        response = owner.get(f"{path}.{kind}", {"size": 256, "color": "#0d6b5b"})
        assert response["Content-Disposition"] == f'attachment; filename="sale.{kind}"'
    assert owner.get(f"{path}.png", {"color": "<b>"}).status_code == 400
