"""Tells a person's name from the other text that appears in bylines."""

import re

_NO_NAME = re.compile(r"https?:|www\.|[@\[\]<>{}=?!:©%]|\.(?:(?i:com|net|org)|[a-z]{2})$|^\W|^\d")
_PLACEHOLDER = re.compile(
    r"admin(?:istrat\w+)?\d*$|^(?:super ?)?user\d*$|^web ?master|"
    r"(?:\b|gast)(?:author|autor(?:in|en)?|auteur)$"
)
# No name starts with one of these: placeholders, labels, buttons and the small words of a sentence.
_STOP_WORDS = frozenset(
    "admin root author authors autor autoren autorin autorinnen autor_innen auteur auteurs "
    "autores publisher editor owner "
    "unknown unbekannt anonymous anonym anonyme anónimo guest gast null none undefined default "
    "name test by via von about über follow folgen share teilen more mehr all alle read weitere "
    "posts articles artikel beiträge view profile profil comments kommentare email e-mail mail "
    "contact kontakt twitter facebook instagram linkedin website home login subscribe copyright "
    "posted published publiziert veröffentlicht geschrieben written updated zuletzt agencies "
    "photo photos foto fotos bild image quelle source wordpress joomla typo3 "
    "verfasser redakteur dem den unser unsere unserem unserer our your "
    "dein ihr mein zur zum sobre meet last letzte stand datum date lesezeit kommentar comment "
    "allgemein uncategorized anzeige werbung advertisement sponsored impressum imprint "
    "pressemitteilung vorname".split()
)
_ARTICLES = frozenset({"the", "der", "die", "das"})
_PARTICLES = frozenset(
    "von van vom de der den del della di da das do dos du la las le los zu al el bin ben ibn ten "
    "ter af e y v. Prof. med. phil. jur. rer. nat.".split()
)
_JOB = re.compile(
    r"\b(?:editor|reporter|correspondent|writer|contributor|columnist|director|manager|analyst|"
    r"founder|president|producer|professor|ceo|ph\.?d|m\.?d)s?\b|journalist|periodista|"
    r"r[eé]da[ck]t(?:eur|rice|ora?\b)|korrespondent|leiter(?:in)?\b|sprecher|geschäftsführer|"
    r"\b(?:engineer|developer|scientist|researcher|consultant|specialist|officer|advis[eo]r|"
    r"lecturer|assistant|associate|coordinator|advocate|executive|head of|research|marketing|"
    r"affairs|communications|corresponsal|directeur|directrice)\b|"
    r"mitarbeiter|referent|berater|anw[aä]lt|vorsitzende|vorstand"
)
_ORGANISATION = re.compile(
    r"\b(?:team|staff|desk|editorial|editors|news|press|presse|media|medien|online|digital|web|"
    r"portal|blog|magazine?|journal|times|radio|tv|"
    r"herald|tribune|gazette|daily|agency|agencia|agence|group|network|institute?|"
    r"university|foundation|ministry|department|association|society|council|equipo|equipe|"
    r"college|school|cent(?:er|re)|labs?|weekly|bureau|universidad|université)\b|"
    r"reda[ckzç]+[tiã][iooó]|rédaction|редакция|news(?:room|desk)|zeitung|verlag|agentur|"
    r"ministerium|verband|verein\b|stiftung|universität|pressestelle"
)
_PLACE = re.compile(r"(?:new|san|são|los|las|hong|tel|buenos|abu|cape|bad|sankt|united|st\.) \w+$")


def could_be_name(text: str) -> bool:
    """Whether the text could be the name of a person, an account or a newsroom."""
    lowered = text.lower()
    words = lowered.split()
    if not 1 <= len(words) <= 6 or len(text) < 2:
        return False
    if _NO_NAME.search(text) or _PLACEHOLDER.search(lowered):
        return False
    return is_full_name(text) if words[0] in _ARTICLES else words[0] not in _STOP_WORDS


def is_full_name(text: str) -> bool:
    """Whether the text is two to four words, capitalised if their script has capitals."""
    words = [word for word in text.split() if word not in _PARTICLES]
    return 2 <= len(words) <= 4 and all(map(_is_capitalised, words))


def is_person(text: str) -> bool:
    if not is_full_name(text) or text.partition(" ")[0].lower() in _ARTICLES:
        return False
    return not (is_body(text) or is_job(text))


def is_job(text: str) -> bool:
    return _JOB.search(text.lower()) is not None


def is_body(text: str) -> bool:
    """Whether the text names an organisation: a newsroom, an agency or an institution."""
    return _ORGANISATION.search(text.lower()) is not None


def is_place(text: str) -> bool:
    """Whether the text is a two-word place name that could be mistaken for a person's."""
    return _PLACE.match(text.lower()) is not None


def _is_capitalised(word: str) -> bool:
    word = word.removeprefix("al-").removeprefix("el-").removeprefix("d'").removeprefix("d’")
    return word[:1].isalpha() and not word[0].islower()
