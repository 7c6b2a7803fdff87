"""Documents of 2 MB that are costly to parse or to read, each behind the same sound head."""

from collections.abc import Callable

SIZE = 2_000_000
HEAD = '<html><head><meta property="og:title" content="Kept"></head><body>'


def repeated(text):
    return text * (SIZE // len(text))


def numbered(template, size=SIZE):
    parts, length = [], 0
    while length < size:
        parts.append(template.replace("#", str(len(parts))))
        length += len(parts[-1])
    return "".join(parts)


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


BODIES: dict[str, Callable[[], str]] = {
    "nested blocks": lambda: repeated("<div>"),
    "nested blocks with stray end tags": lambda: repeated("<span><div></span>"),
    "nested self-closing blocks": lambda: repeated("<div/>"),
    "nested lists": lambda: repeated("<dd><li>"),
    "nested tables": lambda: repeated("<table><td>"),
    "nested formatting": lambda: numbered("<b a=#>"),
    "reopened formatting": lambda: "<p>" + numbered("<b a=#>", 9_000) + repeated("<p>x"),
    "reopened formatting, briefly": lambda: "<p>" + numbered("<b a=#>", 6_000) + "<p>x" * 700,
    "misnested links": lambda: repeated("<a><div><i>"),
    "nested bylines": lambda: "<div class='author date' itemprop=author>" * 400 + repeated("By A "),
    "nested headings": lambda: "<h1><div class=comments>" * 400 + repeated("word "),
    "attributes": lambda: f"<p {numbered('a# ')}>",
    "attributes, briefly": lambda: f"<p {numbered('a# ', 250_000)}>",
    "attributes that hold brackets": lambda: "<p " + numbered('a#=">" ') + ">",
    "attributes on many tags": lambda: repeated(f"<hr {numbered('a# ', 400)}>"),
    "attributes on repeated bodies": lambda: numbered("<body a# b# c# d# e# f#>"),
    "flat tags": lambda: repeated("<p>x</p>"),
    "line breaks": lambda: repeated("x<br>"),
    "text moved out of a table": lambda: "<table>" + repeated("x<i></i>"),
    "options": lambda: "<select>" + repeated("<option selected>"),
    "metas": lambda: numbered("<meta property=og:image content=/#.png>"),
    "open brackets": lambda: repeated("<"),
    "unfinished tags": lambda: repeated("<a"),
    "unfinished scripts": lambda: repeated("<script "),
    "unfinished comments": lambda: repeated("<!--"),
    "one comment of dashes": lambda: "<!--" + repeated("-x"),
    "one tag name": lambda: "<" + "a" * 400_000 + ">",
    "one bogus doctype": lambda: "<!doctype " + repeated("a"),
    "character references": lambda: repeated("&notin"),
    "nul bytes": lambda: repeated("\0"),
    "dates": lambda: "<h1>Kept</h1>" + repeated("1.1.2020 "),
    "deep JSON": lambda: json_ld(repeated("[")),
    "wide JSON": lambda: json_ld(f"[{repeated('{},')}1]"),
    "unfinished JSON strings": lambda: json_ld(repeated('"\\')),
}


def hostile_page(name):
    return (HEAD + BODIES[name]()).encode()
