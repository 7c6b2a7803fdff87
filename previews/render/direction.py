"""Which way a card runs. A browser goes by the first letter, which may be a brand's Latin one."""

import unicodedata
from typing import Literal

from previews.card_data import CardData

Direction = Literal["ltr", "rtl"]

_RTL_LANGUAGES = frozenset("ar ckb dv fa he iw ps sd ug ur yi".split())


def of_card(card: CardData) -> Direction:
    title, description = _rtl_share(card.title), _rtl_share(card.description)
    if (card.language or "").partition("-")[0] in _RTL_LANGUAGES:
        return "rtl" if title or description else "ltr"
    return "rtl" if title >= 0.5 or (title and description >= 0.5) else "ltr"


def of_text(text: str | None, around: Direction) -> Direction:
    """A text runs like its card, unless all of it is in a script of the other direction."""
    share = _rtl_share(text)
    return "rtl" if share == 1 else around if share else "ltr"


def _rtl_share(text: str | None) -> float:
    """The share of the text's words that are written from right to left."""
    if not text or text.isascii():
        return 0
    firsts = (next(filter(str.isalpha, word), "") for word in text.split()[:40])
    kinds = [unicodedata.bidirectional(letter) for letter in firsts if letter]
    return sum(kind in ("R", "AL") for kind in kinds) / (len(kinds) or 1)
