import html
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from previews.inputs import link_files, text_files

A, B = "https://a.example/x,1", "https://b.example/caf%C3%A9?p=1&q=2"
TYPED = "https://b.example/café?p=1&q=2"

LISTS = {
    "plain.txt": f"{A}\n{TYPED}",
    "noted.txt": f"# Ours\n\n  {A}  # the first\n// and\n- [Second]({TYPED})\n{A}#again\n",
    "bare.txt": "a.example/x,1\nB.example/café?q=2&p=1&utm_source=x\n",
    "column.csv": f'URL\n"{A}"\n{TYPED}\n',
    "commas.csv": f'id,Link,Title\n1,"{A}","One, two\nthree"\n,,\n2,{TYPED},notes.pdf\n',
    "excel.csv": f"sep=;\n{A};1,5\n{TYPED};2,5\n",
    "tabs.txt": f"{A}\tOne\0\n{TYPED}\tTwo\n",
    "one-line.txt": f"{A},{TYPED}",
    "fenced.md": f"```csv\nurl;views\n{A};12\n{TYPED};7\n```\n",
    "fenced.txt": f'{A}\n~~~\nid,url,views\n1,{TYPED},7\n2,"{A}",12\n~~~\n',
    "defanged.txt": f"hxxps://a[.]example/x,1\nSee {TYPED.replace('.', '[.]')}.\n",
    "list.json": f'[\n  "{A}",\n  "{TYPED}"\n]',
    "bookmarks.html": f'<DL>\n<A HREF="{A}" ICON="x">1</A>\n<A HREF="{html.escape(B)}">2</A>',
}


@pytest.mark.parametrize("name", LISTS)
def test_a_list_is_read_however_it_was_saved(name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"):
        for newline in ("\n", "\r\n", "\r"):
            found = link_files.read(LISTS[name].replace("\n", newline).encode(encoding), name)
            assert [link.url for link in found.links.values()] == [A, B]
            assert name == "list.json" or not found.bad_lines


def test_bad_lines_are_named_and_the_others_kept():
    found = link_files.read(f"not a url\n{A}\nftp://c.example\n12\nhttp://[\n".encode(), "a.txt")
    assert [number for number, _ in found.bad_lines] == [1, 3, 4, 5]
    assert "Only http and https" in found.bad_lines[1][1]
    assert len(found.links) == 1


def test_a_workbook_is_refused_with_advice():
    with pytest.raises(link_files.Unreadable, match="Save it as CSV"):
        link_files.read(b"PK\x03\x04...", "links.xlsx")


PIECES = st.sampled_from(
    [*(c.encode() for c in '",;\t\r\n #<\0'), b"\xff\xfe", A.encode(), b"a.org"]
)


@given(st.lists(PIECES, max_size=20).map(b"".join))
def test_any_bytes_give_links_or_a_named_cause(data):
    with suppress(link_files.Unreadable):
        assert all(link.url.startswith("http") for link in link_files.read(data).links.values())


def test_a_list_that_mixes_encodings_says_how_it_was_read():
    data = "https://a.test/müller\nhttps://b.test/größe\n".encode() + b"# caf\xe9\n"
    assert "read as Windows-1252" in text_files.notice_of(link_files.read(data).encoding)


def test_a_list_in_no_known_encoding_is_refused_with_the_cause():
    with pytest.raises(link_files.Unreadable, match="Unicode or as Windows-1252"):
        link_files.read(b"https://a.test/\x81\n")
