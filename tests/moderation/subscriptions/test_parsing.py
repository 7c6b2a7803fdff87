import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fetcher.match_keys import match_keys_of
from moderation.subscriptions.parsing import BadList, parse

URLHAUS = """\
################################################################
# A dump of recent URLs (CSV)                                  #
# Terms, url, and more are on the publisher's site             #
################################################################
#
# id,dateadded,url,url_status,last_online,threat,tags,urlhaus_link,reporter
"12","2026-01-05 10:00:00","http://files.example/a,b.exe","online","","malware_download","elf,x","https://feed.example/url/12/","anon"
"11","2026-01-05 09:00:00","http://203.0.113.9:8080/i","offline","","malware_download","None","https://feed.example/url/11/","anon"
"""
PHISHTANK = """\
phish_id,url,phish_detail_url,submission_time,verified,verification_time,online,target
12,"http://files.example/a,b.exe",http://feed.example/?id=12,2026-01-05T10:00Z,yes,,yes,Other
11,http://203.0.113.9:8080/i,http://feed.example/?id=11,2026-01-05T09:00Z,yes,,yes,"A, B"
"""
URLS = ["http://files.example/a,b.exe", "http://203.0.113.9:8080/i"]
HOSTS = """\
# A hosts file
127.0.0.1 localhost localhost.localdomain
255.255.255.255\tbroadcasthost
::1 localhost ip6-loopback
fe80::1%lo0 localhost
0.0.0.0 0.0.0.0

0.0.0.0 bad.example # since Monday
127.0.0.1\tworse.example  WWW.Worst.example#why
"""


def covers(parsed, address):
    return parsed.hashes.covers(match_keys_of(address))


@pytest.mark.parametrize(
    "text",
    [
        URLHAUS,
        URLHAUS.partition("reporter\n")[2],
        PHISHTANK,
        "Exported on Monday\n\n" + PHISHTANK.replace(",", ";").replace("a;b", "a,b") + ";;;\n",
        f"```csv\n{PHISHTANK}```",
        "\n".join(URLS),
        "URL\n" + "\n".join(f'"{url}"' for url in URLS),
    ],
)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_each_form_gives_its_urls_and_not_their_sites(text, encoding, newline):
    parsed = parse(text.replace("\n", newline).encode(encoding))
    assert (parsed.urls, parsed.hosts, parsed.unreadable) == (2, 0, 0)
    assert all(covers(parsed, url) for url in URLS)
    assert not covers(parsed, "http://files.example/")
    assert not covers(parsed, "https://feed.example/url/12/")


def test_a_hosts_file_gives_its_names_and_not_its_addresses():
    parsed = parse(HOSTS.encode())
    assert (parsed.hosts, parsed.urls, parsed.unreadable) == (3, 0, 0)
    for host in ("bad.example", "a.worse.example", "www.worst.example"):
        assert covers(parsed, f"https://{host}/page")
    for host in ("localhost", "127.0.0.1", "worst.example", "notbad.example"):
        assert not covers(parsed, f"https://{host}/page")


@pytest.mark.parametrize(
    ("line", "blocked", "free"),
    [
        ("Bad.Example.", "https://a.bad.example/x", "https://example/"),
        ("*.bad.example", "https://bad.example/", "https://abad.example/"),
        ("||bad.example^", "https://bad.example/x", "https://good.example/"),
        ("bücher.example", "https://xn--bcher-kva.example/", "https://bucher.example/"),
        ("203.0.113.9", "http://203.0.113.9:8080/a", "http://203.0.113.90/"),
        ("bad.example ; SBL1", "https://bad.example/", "https://sbl1/"),
        ("https://bad.example", "http://bad.example/", "https://bad.example/other"),
        ("bad.example/a?b=1&a=2", "https://bad.example/%61?a=2&b=1", "https://bad.example/a"),
        ("hxxps://bad[.]example/a", "https://bad.example/a?utm_source=x", "https://bad.example/"),
        ("https://bank.example@bad.example/a", "https://bad.example/a", "https://bank.example/a"),
        ("https://bad.example/a b.exe", "https://bad.example/a%20b.exe", "https://bad.example/a"),
        (
            "https://youtu.be/abcdefghijk",
            "https://m.youtube.com/watch?v=abcdefghijk",
            "https://youtu.be/bbcdefghijk",
        ),
    ],
)
def test_an_entry_covers_its_spellings_and_no_more(line, blocked, free):
    parsed = parse(line.encode())
    assert (covers(parsed, blocked), covers(parsed, free)) == (True, False)


def test_public_suffixes_and_junk_are_skipped_and_counted():
    lines = "com co.uk *.github.io 10.0.0.0/8 me@mail.example a.github.io a.example b.example"
    parsed = parse(lines.replace(" ", "\n").encode())
    assert (parsed.hosts, parsed.suffixes, parsed.unreadable) == (3, 3, 2)
    assert not covers(parsed, "https://b.github.io/")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("# Nothing today\n\n", "empty"),
        (PHISHTANK.partition("\n")[0], "empty"),
        ("<!DOCTYPE html>\nstatus.example\nhelp.example\n", "web page"),
        ('{"error": "quota"}', "JSON"),
        ("Forbidden", "error message"),
        ("429", "error message"),
        ("You have exceeded the limit.\nTry later, or see\nhttps://feed.example/help", "error"),
        (URLHAUS[: URLHAUS.index(":8080")], "cut off"),
        (PHISHTANK[: PHISHTANK.index(":8080")], "cut off"),
    ],
)
def test_what_is_no_whole_list_is_refused(text, cause):
    with pytest.raises(BadList, match=cause):
        parse(text.encode())


PIECES = [
    *'\n\r\t ,;"#@/:.*[]%\0\ufeff',
    "url",
    "1",
    "a.example",
    "http://",
    "0.0.0.0",
    "xn--",
    "é",
]


@settings(max_examples=300)
@given(st.binary(max_size=20) | st.lists(st.sampled_from(PIECES)).map("".join).map(str.encode))
def test_any_bytes_give_a_list_or_a_cause(data):
    try:
        parsed = parse(data)
    except BadList as error:
        assert str(error).startswith(("It ", "Most "))  # noqa: PT017 (Either outcome is right.)
    else:
        assert parsed.entries >= max(1, parsed.unreadable)
