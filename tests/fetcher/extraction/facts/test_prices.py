from decimal import Decimal

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.facts.prices import read_price
from fetcher.extraction.page import Price

SEPARATORS = [("", "."), (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("’", "."), ("", ",")]
SIGNS = [("{} €", "EUR"), ("£{}", "GBP"), ("CHF {}", "CHF"), ("{}\xa0zł", "PLN"), ("${}", None)]


@pytest.mark.parametrize(
    ("text", "currency", "expected"),
    [
        ("19.9", "eur", Price("19.90", "EUR")),
        ("10.1400", "€", Price("10.14", "EUR")),
        ("1.299", "EUR", Price("1299", "EUR")),
        ("1.299", "KWD", Price("1.299", "KWD")),
        ("1.299,- €", "", Price("1299", "EUR")),
        ("₹1,29,999", "", Price("129999", "INR")),
        ("US $12.50", "USD", Price("12.50", "USD")),
        ("19 , 99 €", "", Price("19.99", "EUR")),
        ("$ 19 99", "", Price("19.99")),
        ("from £10 – £25", "", Price("10", "GBP")),
        ("10.00-25.00", "dollars", Price("10.00")),
        ("Free", "", None),
        ("Call us", "EUR", None),
        ("-5.00", "EUR", None),
        ("20% off", "EUR", None),
        ("1e+30", "EUR", None),
        ("was $30 now $20", "", None),
        ("9" * 40, "EUR", None),
    ],
)
def test_prices_are_read_as_shops_write_them(text, currency, expected):
    assert read_price(text, currency) == expected


@given(st.integers(1, 10**10), st.sampled_from(SEPARATORS), st.sampled_from(SIGNS))
def test_any_amount_survives_any_convention(cents, separators, sign):
    (thousands, point), (form, code) = separators, sign
    written = f"{cents // 100:,}".replace(",", thousands) + f"{point}{cents % 100:02}"
    assert read_price(form.format(written)) == Price(f"{Decimal(cents) / 100:.2f}", code)


@given(st.text("0123456789.,' -e€$٣²\0") | st.text(), st.text(max_size=4), st.booleans())
def test_any_text_gives_a_valid_price_or_none(text, currency, is_number):
    price = read_price(text, currency, is_number=is_number)
    assert msgspec.convert(msgspec.to_builtins(price), Price | None) == price
