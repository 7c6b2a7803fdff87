"""Extracts author names from a byline."""

import re
from itertools import takewhile

from fetcher.extraction.dates import is_calendar_word
from fetcher.extraction.fields.author.person_names import could_be_name, is_job, is_person, is_place
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

_WORK = (
    r"written|posted|published|submitted|authored|story|words|text[eo]?|article|report(?:ing)?|"
    r"analysis|recipe|review|posts?|essay|opinion|column|commentary|"
    r"artikel|beiträge|(?:gast)?(?:beitrag|kommentar)|bericht|rezension|kolumne|analyse|interview|"
    r"reportage|glosse|kritik|geschrieben|erstellt|veröffentlicht|verfasst|gepostet|eingestellt|"
    r"gespeichert|écrit|publié|rédigé|posté|soumis|recueillis|chronique|"
    r"escrito|publicado|enviado|scritto|pubblicato|geschreven|skrevet|skriven|ditulis"
)
_AND_PICTURES = r"(?: (?:and|und|et|y|&) (?:photo|foto|bild|image|picture)\w*)?"
_BY = (
    rf"(?:(?:\w+ ){{0,2}}?(?:{_WORK}){_AND_PICTURES} )?"
    r"(?:by|von|par|por|door|oleh|(?:di|av|af)(?= (?-i:[A-Z])))\b(?: ?:)?"
)
_ROLE = (
    r"(?:(?:about |meet )?the |(?:über )?d(?:en|er|ie) |à propos de l['’]|(?:sobre|acerca) d?el )?"
    r"(?:authors?|autor(?:\W?in(?:nen)?|en|a|es|e|ka)?|auteure?s?|autrice|автор)(?:\(\w+\))?"
    r"(?: ?:|$| (?=(?-i:[A-Z])))|"
    rf"(?:text (?:und|&) \w+|text[eo]?{_AND_PICTURES}|tekst|testo|words|redaktion|verfasser(?:in)?|"
    r"piše|yazar|szerző|penulis|текст|作者|记者|記者|撰文) ?[:：]|"
    r"das (?:interview|gespräch) führten?\b"
)
_LEAD_IN = re.compile(rf"(?:[^|•]{{1,40}}[|•])??\W{{0,3}}(?:{_BY}|{_ROLE}) ?", re.IGNORECASE)
# A fast pre-check: every lead-in contains one of these, and few other lines do.
_HINT = re.compile(r"by|von|p[ao]r|door|oleh|di |a[vf] |aut|авт|führte|:|：")
_ABOUT = re.compile(r"(?:About|Über|Sobre|À propos de) ")
_LATE_LEAD_IN = re.compile(r"(?:.{0,50}\d(?: Uhr)?\W{0,2}|\w+) (?:by|par|por|von(?= [A-Z]\w+ \w)) ")
_OTHER_ROLE = re.compile(
    r"\b(?:photo\w*|fotos?|images?|bild(?:er)?|illustrat\w+|theme|\w*design\w*|powered|hosted|"
    r"sponsored|presented|edited|reviewed|checked|translated|geprüft|übersetzt|präsentiert|"
    r"traduit|traducido|revisado)(?: (?:by|von|par|por)\b:?| ?:)",
    re.IGNORECASE,
)
_LEADING_JOB = re.compile(
    r"(?:(?:unsere[mr]|our|notre) )?(?:[\w-]+ )?[\w-]*"
    r"(?:[rR]edakteur|[kK]orrespondent|[cC]orrespond[ae]nt|[rR]eporter|[wW]riter|[gG]astautor|"
    r"anw[aä]lt)(?:in)? (?=[A-Z]\w+ [A-Z])"
)
# In "A in Cairo and B in Rome" or "A (Kairo) und B", the first place must not end the byline.
_LOCATION = re.compile(r" (?:in [A-Z]\w+(?: [A-Z]\w+)?|\([\w ]{1,20}\))(?=,? (?:and|und) \w+ \w)")
_PICTURES_BY = re.compile(r"\W+(?:and|und) [^(]{1,40}\((?:Foto|Bild|[Pp]hoto).*")
_END = re.compile(
    r" [-–—] | ?[|·•(»]| /|/ | @|"
    r",? (?:on|am|le|el|in|[fF]or|für|at|um|with|mit|avec|aus|from|vo[mr](?= \d)|unter|dans|"
    r"(?:[lL]ast )?[uU]pdated|[pP]ublished|[pP]osted|[aA]ktualisiert|[vV]eröffentlicht|"
    r"[pP]ublié|[pP]ublicado|(?:Foto|Photo|Bild)\w*(?=:))\b(?!-)|"
    r"(?<=[a-z]{5})\.(?: |$)|(?P<number>,? \d)"
)
_TRAILING_JOB = re.compile(
    r"(\w\S+ \w\S+) (?:(?i:\w+ (?:writer|reporter|editor|correspondent))|"
    r"(?:Redakteur|Korrespondent|Autor)(?:in)?|of [Tt]he .*|[A-Z]{2,4} (?:News|Sports?)\b.*)$"
)
_AND = re.compile(r" ?[;/] ?(?:and |und )?|,? (?:and|und|et|y|en|och|og|и|&|\+) ", re.IGNORECASE)
_JOINING_WORDS = frozenset({",", "and", "und", "et", "y", "&"})
_SURNAME_FIRST = re.compile(r"(\w[\w'’-]+), (\w[\w-]+(?: [A-Z]\.?)?)")
_COMPANY = re.compile(
    r"\b(?:GmbH|Inc|LLC|AG|KG|e\. ?V|d\.o\.o|S\.A|S\.L|B\.V|CO(?=\.)|Ltda?|Corp)\b|(?i:gmbh)"
)


def names_in(byline: str) -> list[str]:
    """The names in a byline: "By Ada Byron and Mary Shelley | 5 May" gives two."""
    text = repaired(byline[:1000], MAX_NAME) or ""
    if "//" in text[:8] or _OTHER_ROLE.match(text):
        return []
    text = _without_tail(_without_lead_in(text))
    if _COMPANY.search(text):
        return []
    if "," in text:
        text = ";".join(map(_given_name_first, text.split(";")))
    first, *others = (part for group in _AND.split(text) for part in _up_to_job(group))
    first = _without_job(first)
    if " " in first or ("," in text and first.istitle()):  # A job or a place may follow.
        others = [part for part in others if is_person(part) and not is_place(part)]
    return [name for name in (first, *others) if could_be_name(name)]


def lead_in_of(line: str) -> str:
    """The words that introduce a name at the start of a line, such as "Written by ", or ""."""
    lead_in = _HINT.search(line[:70].lower()) and _LEAD_IN.match(line)
    return lead_in[0] if lead_in else ""


def ends_in_other_role(text: str) -> bool:
    """Whether the next name is that of a photographer, a reviewer, a sponsor or the like."""
    words = " ".join(text.rsplit(maxsplit=3)[-3:])
    return any(role.end() == len(words) for role in _OTHER_ROLE.finditer(words))


def byline_in(lines: list[str]) -> str:
    """Rejoin a byline that markup has split into lines.

    "By <a>A</a> and <a>B</a> <time>…" gives five lines, of which the first four are the byline.
    """
    lines = [" ".join(line.split()) for line in lines[:24]]
    for index, line in enumerate(lines[:4]):
        if lead_in := lead_in_of(line):
            lines = lines[index + 1 :] if lead_in == line else lines[index:]
            break
    end = 1
    while end < len(lines) and _continues(lines[end - 1], lines[end]):
        end += 1
    return " ".join(lines[:end])


def _continues(line: str, next_line: str) -> bool:
    last, first = line.rpartition(" ")[2], next_line.partition(" ")[0]
    if last.lower() in _JOINING_WORDS or first.lower() in _JOINING_WORDS:
        return True
    return last.endswith(",") and is_person(next_line.rstrip(","))


def _without_lead_in(text: str) -> str:
    if lead_in := lead_in_of(text):
        return text.removeprefix(lead_in)
    section, _, rest = text.partition(" · ")
    if " " not in section and is_person(rest.partition(",")[0]):
        return rest
    if (about := _ABOUT.match(text)) and is_person(text[about.end() :]):
        return text[about.end() :]
    late = _LATE_LEAD_IN.match(text)
    return text[late.end() :] if late else text


def _without_tail(text: str) -> str:
    """Strip a date, a section or a photographer that follows the names."""
    text = _LOCATION.sub("", _PICTURES_BY.sub("", text))
    if not (end := _END.search(text)):
        return text
    words = text[: end.start()].split()
    # The second of two words is more likely a surname than a month, as in "Ada May 5 June".
    while end["number"] and len(words) not in (0, 2) and is_calendar_word(words[-1]):
        words.pop()
    is_date = end["number"] and all(map(is_calendar_word, words))
    return "" if is_date else " ".join(words)


def _up_to_job(text: str) -> list[str]:
    """Split at commas and stop at a job title: what follows is an employer, not a name."""
    first, *others = (part.strip(" -–") for part in text.split(","))
    return [first, *takewhile(lambda part: not is_job(part), others)]


def _given_name_first(text: str) -> str:
    swapped = _SURNAME_FIRST.fullmatch(text.strip())
    return f"{swapped[2]} {swapped[1]}" if swapped and text.istitle() else text


def _without_job(text: str) -> str:
    if text.count(" ") < 2:
        return text
    if job := _LEADING_JOB.match(text):
        return text[job.end() :]
    named = _TRAILING_JOB.match(text)
    return named[1] if named and is_person(named[1]) else text
