"""The decision for links with rules, a split, a password or limits."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from moderation.blocklist import Block, Blocklist
from shortlinks import destinations
from shortlinks.clicks.user_agents import BOT, PERSON, PREVIEWER
from shortlinks.redirect import decide as ends
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import CardPage, Redirect, Visit, Withheld, decide, is_static
from shortlinks.redirect.policy import Destination, Policy, Rule, Variant, Visitor
from shortlinks.redirect.visits import preferred_language
from tests.shortlinks.support import TARGET

NOW = 1_800_000_000  # 2027-01-15T08:00Z
OTHER = "https://other.test/"
LINK = CachedLink(1, ("", "mill"), 1, 1, TARGET, destinations.spot(TARGET), None, True, None)
VISIT = Visit("GET", b"", PERSON, is_inspection=False, time=NOW)
FALLBACK = Destination.of(OTHER)
LOOKERS = [{"method": "HEAD"}, {"is_inspection": True}, {"agent": PREVIEWER}]


def decided(policy, takedown=None, **visit):
    takedowns = Blocklist([Block(1, "domain", takedown, "other")] if takedown else [])
    return decide(replace(LINK, policy=policy), replace(VISIT, **visit), takedowns)


def rule(url=OTHER, **conditions):
    return Rule.of({"if": conditions, "url": url})


@pytest.mark.parametrize(
    ("conditions", "visitor", "matches"),
    [
        ({"country": ["AT", "DE"]}, Visitor(country="DE"), True),
        ({"country": ["DE"]}, Visitor(), False),
        ({"country": ["DE"], "device": ["ios"]}, Visitor("DE", "android"), False),
        ({"device": ["mobile"]}, Visitor(device="android"), True),
        ({"device": ["mobile"]}, Visitor(device="desktop"), False),
        ({"language": ["de"]}, Visitor(language="de-at"), True),
        ({"language": ["de"]}, Visitor(language="den"), False),
        ({"language": ["pt-BR"]}, Visitor(language="pt-br"), True),
        ({"language": ["pt-BR"]}, Visitor(language="pt"), False),
        ({"after": "2027-01-15T08:00:00Z"}, Visitor(), True),
        ({"after": "2027-01-15T08:00:01Z"}, Visitor(), False),
        ({"before": "2027-01-15T08:00:00Z"}, Visitor(), False),
    ],
)
def test_a_rule_takes_those_who_meet_all_of_it(conditions, visitor, matches):
    decision = decided(Policy(rules=[rule(**conditions)]), visitor=visitor)

    assert decision == Redirect(OTHER if matches else TARGET, True)


def test_the_first_rule_wins_and_the_split_shares_the_rest_by_weight():
    weights = {f"{TARGET}/off": 0, f"{TARGET}/a": 3, f"{TARGET}/b": 1, f"{TARGET}/none": 0}
    policy = Policy(
        rules=[rule(country=["DE"]), rule(f"{OTHER}second", country=["DE"])],
        variants=[Variant.of({"url": url, "weight": n}) for url, n in weights.items()],
    )
    draws = [decided(policy, visitor=Visitor(draw=n / 100)) for n in range(100)]

    assert decided(policy, visitor=Visitor("DE")) == Redirect(OTHER, True)
    assert Counter(each.variant for each in draws) == {f"{TARGET}/a": 75, f"{TARGET}/b": 25}
    assert decided(policy, visitor=Visitor(draw=0.9), agent=PREVIEWER).location == f"{TARGET}/a"
    assert not is_static(replace(LINK, policy=policy))


@pytest.mark.parametrize(
    ("policy", "end"),
    [
        (Policy(is_enabled=False), ends.DISABLED),
        (Policy(starts_at=NOW + 1), ends.NOT_STARTED),
        (Policy(is_limited=True, is_used_up=True, has_password=True), ends.USED_UP),
    ],
)
def test_a_closed_link_ends_or_falls_back(policy, end):
    falling = replace(policy, fallback=FALLBACK)

    assert {decided(policy, **visit) for visit in [{}, *LOOKERS]} == {end}
    assert decided(falling, query=b"a=1") == Redirect(OTHER, False)
    assert decided(falling, is_inspection=True) == CardPage(OTHER, False, FALLBACK)
    assert decided(falling, "other.test") == ends.REMOVED


def test_a_takedown_stops_only_the_visits_that_would_reach_it():
    policy = Policy(rules=[rule(country=["DE"])])

    assert decided(policy, "other.test", visitor=Visitor("DE")) == ends.REMOVED
    assert decided(policy, "other.test") == Redirect(TARGET, True)
    assert decided(policy, "example.org", visitor=Visitor("DE")) == Redirect(OTHER, True)


@pytest.mark.parametrize("visit", LOOKERS)
def test_who_only_looks_learns_nothing_of_a_protected_link(visit):
    assert decided(Policy(has_password=True), **visit) == Withheld(has_password=True)
    assert decided(Policy(is_limited=True), **visit) == Withheld(has_password=False)


def test_whoever_learns_a_limited_links_target_uses_a_visit():
    limited, spends = Policy(is_limited=True), Redirect(TARGET, True, uses_visit=True)

    assert decided(limited) == decided(limited, agent=BOT) == spends
    assert decided(limited, is_prefetch=True) == ends.NO_PREFETCH
    both = replace(limited, has_password=True)
    assert decided(both, method="POST", knows_password=True, agent=PREVIEWER) == spends


@pytest.mark.parametrize(
    ("query", "merged"),
    [
        (b"a=9", "?a=9&b=2#top"),
        (b"c&%62=8&b=9", "?a=1&%62=8&b=9&a=3&c#top"),
        (b"&", "?a=1&b=2&a=3#top"),
    ],
)
def test_a_merged_parameter_takes_the_place_of_the_targets(query, merged):
    assert destinations.with_merged_query(f"{TARGET}?a=1&b=2&a=3#top", query) == TARGET + merged


@given(st.binary(max_size=30))
def test_a_merged_query_changes_nothing_but_the_query(query):
    merged = destinations.with_merged_query(f"{TARGET}?a=1#top", query)

    assert all("!" <= character <= "~" for character in merged)
    assert (merged.partition("?")[0], merged.partition("#")[2]) == (TARGET, "top")


@pytest.mark.parametrize(
    ("header", "language"),
    [
        (b"de-AT,de;q=0.9,en;q=0.8", "de-at"),
        (b"en;q=0.5, FR ; q=0.7, *", "fr"),
        (b"de;q=0", ""),
        (b"\xff;q=x,,", ""),
    ],
)
def test_rules_go_by_the_most_preferred_language(header, language):
    assert preferred_language(header) == language
