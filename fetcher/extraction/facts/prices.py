"""Parses a price as machines or shops write it."""

import re
from decimal import Decimal

from fetcher.extraction.page import Price

# Only signs that name one currency: a bare $, ¥ or kr does not.
_SIGNS = {
    sign: code
    for code, signs in {
        "EUR": "€ EURO EUROS",
        "GBP": "£",
        "USD": "US$",
        "CAD": "C$ CA$",
        "AUD": "A$ AU$",
        "NZD": "NZ$",
        "HKD": "HK$",
        "TWD": "NT$ NTD",
        "MXN": "MX$",
        "BRL": "R$",
        "CNY": "CN¥ RMB",
        "JPY": "円",
        "INR": "₹",
        "KRW": "₩ 원",
        "ILS": "₪",
        "TRY": "₺ TL",
        "RUB": "₽ РУБ РУБ. RUR",
        "UAH": "₴ ГРН ГРН.",
        "KZT": "₸",
        "PLN": "ZŁ",
        "CZK": "KČ",
        "RON": "LEI",
        "THB": "฿",
        "VND": "₫",
        "PHP": "₱",
        "NGN": "₦",
    }.items()
    for sign in signs.split()
}
_THREE_DECIMALS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})
_CODE = re.compile("[A-Z]{3}")
# Three digits after a point are left out: most shops that write 1.299 mean a thousand.
_PLAIN = re.compile(r"[0-9]+(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?|0\.[0-9]+")
_SPACED_SEPARATOR = re.compile(r"(?<=\d) ?([.,]) ?(?=\d)")
_RAISED_CENTS = re.compile(r"(?<=\d) (?=\d\d(?!\d))")
_NO_PRICE = re.compile(r"^\D{0,4}[-−]\D?\d|\de[-+]?\d|\d\s*%|\d{13}")
_NUMBER = re.compile(r"\d(?:[.,' ]?\d)*")
_RANGE = re.compile(r"\d\D{0,5}(?:[-–—~]|to|bis|à)\D{0,5}\d")
_CENTS = Decimal("0.01")
_LONGEST_TEXT = 60
_HIGHEST = 10**12


def read_price(text: str, currency: str = "", *, is_number: bool = False) -> Price | None:
    """Parse an amount, or the lower end of a range. `is_number` says that a point is decimal."""
    text, code = " ".join(text.split()), _code_of(currency)
    if len(text) > _LONGEST_TEXT:
        return None
    if _PLAIN.fullmatch(text):
        return _price(Decimal(text), code)
    text = _RAISED_CENTS.sub(",", _SPACED_SEPARATOR.sub(r"\1", text.replace("’", "'")))
    numbers = len(_NUMBER.findall(text))
    if _NO_PRICE.search(text) or not (numbers == 1 or (numbers == 2 and _RANGE.search(text))):
        return None  # Of an old price and a new one, either may come first.
    import price_parser  # Slow to import, and most prices are plain.

    parsed = price_parser.parse_price(text)
    code = code or _code_of(parsed.currency or "")
    if is_number or (code in _THREE_DECIMALS and "." in text):
        parsed = price_parser.parse_price(text, decimal_separator=".")
    return None if parsed.amount is None else _price(parsed.amount, code)


def _code_of(currency: str) -> str | None:
    currency = currency.strip().upper()
    return _SIGNS.get(currency) or (currency if _CODE.fullmatch(currency) else None)


def _price(amount: Decimal, code: str | None) -> Price | None:
    if amount >= _HIGHEST:
        return None
    if code in _THREE_DECIMALS or 0 < amount < _CENTS:
        amount = round(amount, 3 if code in _THREE_DECIMALS else 6)
    elif amount.as_tuple().exponent:
        amount = amount.quantize(_CENTS)
    return Price(f"{amount:f}", code)
