"""Takes the names out of a byline."""

import re

from fetcher.extraction.names import could_be_name, is_person, is_place
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

_WORK = (
    r"written|posted|published|submitted|story|words|text[eo]?|article|reporting|analysis|recipe|"
    r"review|post|artikel|(?:gast)?beitrag|bericht|rezension|kolumne|analyse|interview|"
    r"geschrieben|erstellt|veröffentlicht|verfasst|gepostet|eingestellt|écrit|publié|rédigé|posté|"
    r"escrito|publicado|scritto|pubblicato|geschreven|skrevet|skriven|ditulis"
)
_BY = (
    rf"(?:(?:\w+ ){{0,2}}?(?:{_WORK}) )?"
    r"(?:by|von|par|por|door|oleh|(?:di|av|af)(?= (?-i:[A-Z])))\b:?"
)
_ROLE = (
    r"(?:about the |über (?:den|die) )?"
    r"(?:authors?|autor(?:\W?in(?:nen)?|en|a|es|e|ka)?|auteure?s?|автор)"
    r"(?: ?:|$| (?=(?-i:[A-Z])))|"
    r"(?:text (?:und|&) \w+|text[eo]?|tekst|testo|words|redaktion|verfasser(?:in)?|"
    r"piše|yazar|szerző|penulis|текст|作者|记者|記者|撰文) ?[:：]"
)
_LEAD_IN = re.compile(rf"(?:[^|•]{{1,40}}[|•])??\W{{0,3}}(?:{_BY}|{_ROLE}) ?", re.IGNORECASE)
# Every lead-in has one of these. Few lines do, and this test is far quicker than the full one.
_HINT = re.compile(r"by|von|p[ao]r|door|oleh|di |a[vf] |aut|авт|:|：")
_LATE_LEAD_IN = re.compile(r"(?:.{0,50}\d(?: Uhr)?\W{0,2}|\w+) (?:by|par|por|von(?= [A-Z]\w+ \w)) ")
_LEADING_JOB = re.compile(
    r"(?:(?:unsere[mr]|our|notre) )?(?:[\w-]+ )?[\w-]*"
    r"(?:[rR]edakteur|[kK]orrespondent|[cC]orrespond[ae]nt|[rR]eporter|[wW]riter|[gG]astautor)"
    r"(?:in)? (?=[A-Z]\w+ [A-Z])"
)
_END = re.compile(
    r" [-–—] | ?[|·•(]| /|/ | @|"
    r",? (?:on|am|le|el|in|[fF]or|für|at|um|with|mit|avec|aus|from|[uU]pdated|[pP]ublished|"
    r"[aA]ktualisiert)\b(?!-)|"
    r"(?<=[a-z]{5})\. |,? (?:\w+\.? )?(?=\d\d?,? \d{4})|,? \d"
)
_TRAILING_JOB = re.compile(
    r"(\w\S+ \w\S+) (?:(?i:(?:senior|staff|chief|contributing|special|deputy|sports|political) "
    r"(?:writer|reporter|editor|correspondent))|(?:Redakteur|Korrespondent|Autor)(?:in)?|"
    r"[A-Z]{2,4} (?:News|Sports?)\b.*)$"
)
_BETWEEN = re.compile(r" ?[,;/] ?(?:and |und )?| (?:and|und|et|y|en|och|og|и|&) ", re.IGNORECASE)
_SURNAME_FIRST = re.compile(r"(\w[\w'’-]+), (\w[\w-]+(?: [A-Z]\.?)?)")
_COMPANY = re.compile(r"\b(?:GmbH|Inc|Ltd|LLC|AG|KG|e\. ?V|d\.o\.o|S\.A|S\.L|B\.V)\b|(?i:gmbh)")


def names_in(byline: str) -> list[str]:
    """ "By Ada Byron and Mary Shelley | 5 May" holds two."""
    text = repaired(byline[:1000], MAX_NAME) or ""
    if "//" in text[:8]:
        return []
    text = _END.split(_without_lead_in(text), 1)[0]
    if _COMPANY.search(text):
        return []
    if "," in text:
        text = ";".join(map(_given_name_first, text.split(";")))
    first, *others = (part.strip(" ,-–") for part in _BETWEEN.split(text))
    first = _without_job(first)
    if " " in first or ("," in text and first.istitle()):  # A job or a place may follow.
        others = [part for part in others if is_person(part) and not is_place(part)]
    return [name for name in (first, *others) if could_be_name(name)]


def lead_in_of(line: str) -> str:
    """The words with which a line announces a name, such as "Written by ", if it does."""
    lead_in = _HINT.search(line[:70].lower()) and _LEAD_IN.match(line)
    return lead_in[0] if lead_in else ""


def _without_lead_in(text: str) -> str:
    if lead_in := lead_in_of(text):
        return text.removeprefix(lead_in)
    late = _LATE_LEAD_IN.match(text)
    return text[late.end() :] if late else text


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
