import pytest
from hypothesis import given
from hypothesis import strategies as st

from fetcher.extraction.facts.durations import MINUTE, read_duration
from fetcher.extraction.page import MAX_SECONDS

FORMS = [
    "PT{}H{}M{}S",
    "P0Y0M0DT{}H{}M{}.000S",
    "{} hr {} mins {} secs",
    "{} hours, {} minutes and {} seconds",
    "{} Std. {} Min. {} Sek.",
    "{}h{}m{}s",
    "{}時間{}分{}秒",
    "{}:{:02}:{:02}",
]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("PT90M", 90),
        ("PT1.5H", 90),
        ("P1DT2H", 26 * 60),
        ("PT1H30", 90),
        ("PT20 minutes", 20),
        ("1h30", 90),
        ("1:30", 90),
        ("1 1/2 hours", 90),
        ("1½ hours", 90),
        ("about 20-25 min", 25),
        ("45", 45),
        ("PT0S", None),
        ("PT-5M", None),
        ("P3M", None),
        ("4 servings", None),
        ("10 min or 2 hours", None),
        ("overnight", None),
    ],
)
def test_durations_are_read_as_sites_write_them(text, minutes):
    assert read_duration(text, MINUTE) == (minutes and minutes * 60)


@pytest.mark.parametrize("text", ["253", "253.2", "4:13"])
def test_a_recording_counts_in_seconds(text):
    assert read_duration(text) == 253


@given(st.integers(1, 200 * 3600), st.sampled_from(FORMS))
def test_any_duration_survives_any_form(seconds, form):
    written = form.format(seconds // 3600, seconds // 60 % 60, seconds % 60)
    assert read_duration(written) == seconds


@given(st.text("PTDHMS0123456789.,:/-½٣ ") | st.text())
def test_any_text_gives_a_valid_duration_or_none(text):
    seconds = read_duration(text)
    assert seconds is None or 0 < seconds <= MAX_SECONDS
