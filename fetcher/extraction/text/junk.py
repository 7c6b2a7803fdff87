"""Recognises what a site's software left in a text: templates, null words and pleas for scripts.

Pages about programming quote all of these, so a text that speaks of code is left alone.
"""

import re

_NULL_WORDS = frozenset("undefined null NULL Null None nil NaN (null) false Undefined".split())
_NULL_PART = re.compile(r"undefined|null|NaN")
_EXPRESSION = re.compile(
    r"\{\{\{?\s*[A-Za-z_$.:#(][^{}]{0,200}\}\}"  # Mustache, Vue, Angular, Jinja, Liquid, Go
    r"|\{%[^{}]{1,200}%\}|<%[^<>]{1,200}%>|<\?(?:php\s|=)"
    r"|[$#%]\{[A-Za-z_][\w.?\[\]'() ]{1,80}\}|\{\$[A-Za-z_][\w.>-]{1,80}\}"
    r"|%%[A-Za-z_]{3,40}%%|%[A-Z][A-Z_]{3,40}%|%\(\w{1,40}\)s|\[object [A-Z]\w{1,30}\]"
    r"|(?<!\w)__(?:[A-Z]{1,20}_){0,3}(?:TITLE|DESCRIPTION|NAME)__"
    r"|^\{[a-z_][\w.]{0,40}(?:[Tt]itle|[Dd]escription|[Nn]ame)\}"
    r"|^[{%$](?:title|description|name)[}%]?(?=$| [-–—|·•] )"
)
_MAY_HOLD_EXPRESSION = re.compile(r"[{%<\[$]|__")
_SEPARATOR = re.compile(r"( [-–—|·•:] )")
_ABOUT_CODE = re.compile(
    r"(?<![a-z])(?:how (?:to|do|can)|why|what (?:is|does)|using|syntax|templates?|variables?|"
    r"interpolation|expressions?|html|elements?|tags?|javascript|typescript|python|php|bash|vue|"
    r"angular|react|django|jinja2?|jekyll|liquid|handlebars|mustache|ansible|latex)(?![a-z])",
    re.IGNORECASE,
)
_PLEA = re.compile(
    r"(?:please|you (?:need to|must|have to|should)|^) ?(?:enable|turn on|activate|allow) "
    r"(?:cookies and )?javascript(?= (?:to|and|or|in (?:your|order)|on your|for this)\b|[.!,]|$)"
    r"|javascript (?:is|has been|must be|needs to be|(?:seems|appears) to be) (?:currently )?"
    r"(?:disabled|turned off|off|not (?:available|enabled|supported)|required|enabled)"
    r"(?= (?:to|(?:in|on|by) (?:your|this|order)|for (?:this|full))\b|[.!,]|$)"
    r"|^javascript (?:required|disabled)\W?$"
    r"|(?:this|our) (?:\w+ )?(?:web ?site|site|page|app|application) (?:requires|needs) javascript"
    r"|work (?:properly |correctly )?without javascript enabled"
    r"|your (?:web )?browser (?:does not|doesn.t) support javascript"
    r"|(?:need|must have) javascript (?:enabled|turned on)"
    r"|aktivieren? (?:sie |bitte ){0,2}javascript|javascript (?:ist|muss) .{0,30}aktiviert"
    r"|(?:veuillez|devez|merci d.) ?activer (?:le )?javascript|javascript est désactivé"
    r"|(?:por favor,? |debes? |necesitas? )(?:habilit|activ|ativ)(?:a|e|ar) (?:el |o )?javascript"
    r"|javascript está (?:deshabilitado|desactivado|desativado)|(?:abilita|attiva) javascript"
    r"|schakel javascript in|включите javascript|javascript ?を有効に(?:して|する必要)"
    r"|请(?:启用|开启) ?javascript"
)
_ADVICE = re.compile(r"how (?:to|do|can)\b|why\b|what\b|learn\b|fix\b")
_LONGEST_PLEA = 400
_FEWEST_WORDS_ABOUT_CODE = 3


def without_junk(text: str) -> str | None:
    """The text less any junk after a separator, as in "Boots | undefined". None if it is junk."""
    if text in _NULL_WORDS or _is_plea(text):
        return None
    is_suspect = _NULL_PART.search(text) or (
        _MAY_HOLD_EXPRESSION.search(text) and _EXPRESSION.search(text)
    )
    if not is_suspect or speaks_of_code(_EXPRESSION.sub(" ", text)):
        return text
    first, *rest = _SEPARATOR.split(text)  # Text and separators in turn.
    if _is_junk(first):
        return None
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return first + "".join(separator + part for separator, part in pairs if not _is_junk(part))


def speaks_of_code(text: str) -> bool:
    is_sentence = len(text.split()) >= _FEWEST_WORDS_ABOUT_CODE or not text.isascii()
    return is_sentence and _ABOUT_CODE.search(text) is not None


def _is_junk(part: str) -> bool:
    return _NULL_WORDS.issuperset(part.replace(",", " ").split()) or bool(_EXPRESSION.search(part))


def _is_plea(text: str) -> bool:
    if len(text) > _LONGEST_PLEA or "javascript" not in (text := text.lower()):
        return False
    return not _ADVICE.match(text) and _PLEA.search(text) is not None
