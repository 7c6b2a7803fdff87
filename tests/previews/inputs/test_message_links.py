import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher import linkify
from previews.inputs import message_links
from tests.support.sites import page

A, B = "https://a.test/x", "https://b.test/y"


def found(text, markup="plain"):
    return [span.text for span in message_links.locate(text, 20, markup)[0]]


AROUND = [
    *(f"{{}}{mark} next" for mark in [*".,:;!?…،؟।۔።", "...", "?!", ").", "👍", "❤️", "'"]),
    *(f"前{pair[0]}{{}}{pair[1]}後" for pair in "() （） 「」 【】 《》 “” „“ «» »« <> []".split()),
    *["‘{}’", "'{}',", "**{}**s", "_{}_", "_see {}_", "~~see {}~~", "||{}||", "|{}|cell|"],
    *["見て{}。次", "詳しくは{}を見て", "{}（予定）です", "{}—and", "\u200f{}\u200f", "Link:{}"],
    *["[label]({})", '[label]({} "Title")', "<{}|the label>", "{}(see below)", "so...{}"],
]
WHOLE = [
    A,
    "http://127.8.0.1:8000/a",
    "http://[2001:db8::1]:8080/a",
    "https://a.test",
    "www.example.app",
    "example.dev/rota",
]


@pytest.mark.parametrize("sentence", AROUND)
def test_punctuation_around_a_link_is_no_part_of_it(sentence):
    for link in WHOLE:
        if link == "www.example.app" and "}(" in sentence:
            continue  # That reads as a call.
        assert found(sentence.format(link)) == [link]


@pytest.mark.parametrize(
    "link",
    [
        "https://a.test/wiki/Mill_(grinding_(grain))",
        "https://a.test/資料/水車（改訂版）.pdf",
        "https://a.test/report（2）.pdf",
        "https://a.test/wiki/Крейсер_«Аврора»",
        "https://a.test/wiki/L’Oréal",
        "https://a.test/wiki/1914–1918",
        "https://a.test/map?layers=roads|rivers&z=9",
        "https://a.test/?ids[]=1&f={a:1}",
        "https://a.test/@52.1,4.3,15z/data=!3m1!4b1",
        "https://a.test/web/2020/https://b.test/y",
        "https://a.test/watch?v=abc-",
        "https://a.test?token=YQ==",
        "https://my_shop.a.test/#:~:text=mill",
        "https://例え.テスト/水車",
        *["example.nl", "example.co.uk", "example.co.za", "example.photography", "EXAMPLE.COM"],
        *["example.com.py", "www.example.md", "example.rs/crate", "example.org:8080", "пример.рф"],
        *["bücher-example.de", "उदाहरण.भारत", "xn--e1afmkfd.xn--p1ai"],
    ],
)
def test_a_link_is_found_whole(link):
    assert found(f"See {link} now") == found(f"({link}).") == [link]


@pytest.mark.parametrize(
    "text",
    [
        "README.md notes.md#top setup.py:12 main.rs run.sh photos.zip clip.mov index.html",
        "src/example.com/a C:\\example\\notes.txt my_module.app logger.info(x) config.app_name",
        "ann.co@example.org mailto:ann@example.org @ann@example.social ftp://example.org/a.com",
        "I agree.It works, e.g. v1.2.3 at 3.14 or 10.0.0.1",
        "hxxps://example[.]org/a https://www.example[.]org mail.google[.]com",
        "https:// https://user:secret@example.org/",
    ],
)
def test_other_dotted_words_are_no_links(text):
    assert found(text) == []


@pytest.mark.parametrize("text", ["{},{}", "{}|{}", "['{}','{}']", "[1]({})[2]({})", "{}、{}"])
def test_links_without_a_space_between_them_are_two(text):
    assert found(text.format(A, B)) == [A, B]


def test_a_label_is_not_taken_for_a_link():
    assert found(f"<{A}?q=1|example.org>") == [f"{A}?q=1"]
    assert found(f"<{A}?q=1|2&z=9>") == [f"{A}?q=1|2&z=9"]
    assert found(f"[example.org]({A})", "markdown") == [A]


@pytest.mark.parametrize(
    "code",
    [
        "`curl {}`",
        "``a ` {}``",
        "```{}```",
        "```sh\ncurl\n\n{}\n```",
        "Run ```\n{}\n\n```",
        "````\n```\n{}\n```\n````",
        "> ~~~\n> {}\n> ~~~",
        "Run:\r\n\r\n    curl {}\r\n",
    ],
)
def test_markdown_code_holds_no_links(code):
    text = f"{code.format(A)}\n{B}"
    assert found(text, "markdown") == [B]
    assert found(text) == [A, B]


@pytest.mark.parametrize(
    "text",
    ["a ` {}", "a `\n\n{} `", "\\`{}\\`", "- item\n\n    {}", "text\n    {}", "`some code` {}"],
)
def test_what_only_resembles_code_keeps_its_links(text):
    assert found(text.format(A), "markdown") == [A]


def test_an_unclosed_fence_runs_to_the_end():
    assert found(f"{B}\n```\n{A}", "markdown") == [B]


@pytest.mark.parametrize(
    ("text", "links"),
    [
        (f"{A} is phishing", [A]),
        (f"{A},", [A]),
        ("It is at hxxps://a[.]test/x, or hXXps[://]b(.)test/y.", [A, B]),
        ("Block example [dot] app please", ["example.app"]),
        (f"They sent [example.org]({A}) and `{B}`", [A, B]),
        ("invoice.zip", ["invoice.zip"]),
        ("<127.8.0.1:8000/a>", ["127.8.0.1:8000/a"]),
        ("no link here", []),
        (" ", []),
    ],
)
def test_pasted_text_gives_its_links(text, links):
    assert linkify.pasted_links(text) == links


PIECES = st.sampled_from(
    [A, "example.org", "www.", "://", "```", "    ", *"()[]（）<>|`_*.\n 水😀"]
)


@given(st.lists(PIECES | st.text(max_size=3)).map("".join), st.sampled_from(["plain", "markdown"]))
def test_spans_are_in_order_and_hold_their_text(text, markup):
    position = 0
    for span in linkify.scan(text, markup):
        assert position <= span.start < span.end
        assert text[span.start : span.end] == span.text
        position = span.end


@given(
    st.text("ab水😀 \n.,!", max_size=20), st.from_regex(r"(/[a-z0-9é水]{1,5}){0,3}", fullmatch=True)
)
def test_a_link_between_spaces_is_found_in_any_prose(prose, path):
    link = f"https://a.test{path}"
    assert linkify.Span(link, len(prose) + 1) in linkify.scan(f"{prose} {link} {prose}")


def test_results_of_a_text_say_where_each_link_is(api, site):
    site.routes["*"] = page("Rota")
    code, link = site.url("/reset"), site.url("/rota")
    text = f"\n 😀 `{code}` “{link}”, {link}"

    def ask(**body):
        return api.post("/api/v1/previews", body | {"wait": 15})

    [result] = ask(text=text, markup="markdown").json()["results"]
    assert (result["start"], result["end"]) == (text.index(link), text.index("”"))
    assert (result["input"], result["card"]["title"]) == (link, "Rota")
    assert site.hits("/reset") == 0
    assert [each["input"] for each in ask(text=text).json()["results"]] == [code, link]
    assert "start" not in ask(urls=[link]).json()["results"][0]
    assert ask(text=text, markup="html").status_code == 400
