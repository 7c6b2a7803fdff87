import pytest
from msgspec.structs import replace
from selectolax.lexbor import LexborHTMLParser

from fetcher.extraction.page import Details, File, Price, Rating
from previews.render import facts, snippet, terminal
from tests.previews.render import samples

CARDS = samples.cards()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("product", ["Product", "€1,299.00", "4.6 (1,204)", "In stock"]),
        ("recipe", ["Recipe", "1 h 30 min"]),
        ("event", ["Event", "Sat 1 May 2027, 19:30–22:00", "The Old Mill", "£12"]),
        ("discussion", ["Discussion", "23 replies", "State", "Solved"]),
        ("video", ["Video", "4:13"]),
        ("audio", ["Audio", "1:02:05"]),
        ("pdf", ["PDF"]),
        ("sensitive", ["Sensitive"]),
    ],
)
def test_every_drawing_says_what_the_thing_is(name, words):
    card = CARDS[name]
    trees = [LexborHTMLParser(snippet.render(card, size=size)) for size in ("large", "compact")]
    for text in (terminal.draw(card), *(tree.text() for tree in trees)):
        assert [word for word in words if word not in text] == []
    for tree in trees:
        assert len(tree.css("a")) == 1
        assert not tree.css("iframe, video, audio, script, style, [style]")


@pytest.mark.parametrize(
    ("details", "text"),
    [
        (Details(price=Price("0", "EUR")), "Free"),
        (Details(price=Price("1.250", "KWD")), "1.250 KWD"),
        (Details(rating=Rating(8.0, 10)), "8/10"),
        (Details(replies=0), "0 replies"),
        (Details(starts_at="2027-05-01"), "Sat 1 May 2027"),
        (Details(starts_at="2027-05-01", ends_at="2027-05-02"), "1 May 2027 – 2 May 2027"),
        (
            Details(starts_at="2027-05-01T22:00", ends_at="2027-05-02T02:00"),
            "Sat 1 May 2027, 22:00–02:00",
        ),
        (Details(ends_at="2027-05-02"), "Until 2 May 2027"),
    ],
)
def test_details_in_words(details, text):
    assert [fact.text for fact in facts.of(replace(CARDS["event"], details=details))] == [text]


@pytest.mark.parametrize(
    ("name", "content_type", "expected"),
    [
        ("a.exe", "application/pdf", "PDF"),
        ("a.dmg", "application/octet-stream", "DMG"),
        ("a", None, "File"),
    ],
)
def test_a_file_is_named_by_its_format(name, content_type, expected):
    assert facts.file_format(File(name, None, content_type)) == expected
