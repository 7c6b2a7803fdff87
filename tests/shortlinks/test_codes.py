import io
import re

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from shortlinks import codes
from shortlinks.codes import syntax
from shortlinks.errors import InvalidLink
from shortlinks.models import CodeSequence

KEY = bytes(range(32))


def test_the_permutation_gives_every_number_once():
    size = codes.BASE**3

    assert {codes.permute(number, 3, KEY) for number in range(size)} == set(range(size))


@given(st.integers(0, 2**62))
def test_a_generated_code_is_seven_or_more_characters_without_look_alikes(number):
    code = codes.code_of(number, KEY)

    assert re.fullmatch(r"[2-9a-hjkmnp-z]{7,}", code)
    assert syntax.candidates(code) == [code]


def test_no_route_has_a_name_that_could_be_generated():
    assert not [n for n in syntax.ROUTE_NAMES if len(n) >= 7 and set(n) <= set(codes.ALPHABET)]


def test_codes_grow_before_they_are_dense_enough_to_guess():
    last = codes.BASE**7 // 1000 - 1

    assert [len(codes.code_of(number, KEY)) for number in (0, last, last + 1)] == [7, 7, 8]


def test_a_code_says_nothing_of_its_neighbours_or_of_another_key():
    run = [codes.code_of(number, KEY) for number in range(500)]

    assert all({code[place] for code in run} == set(codes.ALPHABET) for place in range(7))
    assert not set(run) & {codes.code_of(number, KEY[::-1]) for number in range(500)}


def test_after_a_restore_the_sequence_is_moved_past_the_codes_that_were_lost(db, settings):
    settings.LINKCARD_AUTO_MIGRATE = False
    codes.generate(3)
    backup = CodeSequence.objects.get()
    lost = codes.generate(5)
    backup.save()
    assert codes.generate(1) == lost[:1]

    call_command("advance_codes", stdout=io.StringIO())

    assert not set(codes.generate(5)) & set(lost)


@given(st.text(max_size=6) | st.text("aB1/._-~+é\u0301”😀", max_size=8))
def test_every_code_that_is_accepted_can_be_visited(text):
    try:
        code = syntax.custom_code(text, "go.test")
    except InvalidLink:
        return
    assert syntax.candidates(code)[0] == syntax.candidates(f"{code}).")[0] == code
    assert syntax.without_plus(f"{code}+") == code
    assert not re.search(r"[\s?#%+]", code)


@pytest.mark.parametrize("ending", ["\r\n", "\u200e", "\u2069.", "“", "«", "—", "】；", "،"])
def test_line_ends_invisible_marks_and_any_scripts_punctuation_are_ignored(ending):
    assert syntax.candidates(f"mill{ending}") == ["mill"]


def test_no_code_can_end_in_what_is_ignored():
    for ignored in filter(str.strip, syntax.STRAY):
        with pytest.raises(InvalidLink):
            syntax.custom_code(f"mill{ignored}", "go.test")
