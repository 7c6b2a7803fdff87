"""However old a recording is, the tests see it as if it had just been made."""

from datetime import UTC, datetime, timedelta

import msgspec

from tests.compatibility.clock import Shift

THEN = datetime(2021, 2, 27, 23, 0, 0, tzinfo=UTC)
AGE = timedelta(days=3652, hours=2)


def aged():
    shift = Shift(THEN.timestamp())
    shift.seconds = int(AGE.total_seconds())
    return shift


def test_times_in_text_move_and_a_distant_date_stays():
    text = "'2021-02-27 23:00:00.25+00', 2021-02-28T01:00:00Z, 2021-02-27, 2015-03-04"
    moved = "'2031-02-28 01:00:00.25+00', 2031-02-28T03:00:00Z, 2031-02-27, 2015-03-04"
    assert aged().text(text) == moved


def test_times_in_messages_and_cache_entries_move_and_other_numbers_stay():
    then, now = int(THEN.timestamp()), int((THEN + AGE).timestamp())
    assert aged().message(f'["{then}",{then}.5,4.5]') == f'["{then}",{now}.5,4.5]'
    assert aged().number(then * 1000, per_second=1000) == now * 1000
    entry = aged().msgpack(msgspec.msgpack.encode([{"at": THEN}, float(then), 0.5, then]))
    assert msgspec.msgpack.decode(entry) == [{"at": THEN + AGE}, now, 0.5, then]
