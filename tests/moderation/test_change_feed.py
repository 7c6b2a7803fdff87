import pytest

from fetcher.match_keys import match_keys_of
from moderation import change_feed, rules
from moderation.blocklist import Block, Blocklist
from moderation.models import Change, DomainRule


def test_a_row_that_commits_after_a_later_one_is_still_heard_once(db):
    heard, follower = [], change_feed.FeedReader()
    change_feed.listen("test", heard.append)
    first = Change.objects.create(topic="test", subject="first")
    Change.objects.create(id=first.id + 2, topic="test", subject="quick")
    follower.poll()
    Change.objects.create(id=first.id + 1, topic="test", subject="slow")
    follower.poll()
    follower.poll()
    assert heard == [{"first", "quick"}, {"slow"}]


def test_the_narrowest_rule_has_the_last_word(db):
    DomainRule.objects.create(domain="example.org", user_agent="Wide", obey_robots=True)
    DomainRule.objects.create(domain="blog.example.org", obey_robots=False)
    policy = rules.policy_for("a.blog.example.org")
    assert (policy.user_agent, policy.obey_robots, policy.concurrency) == ("Wide", False, 5)


@pytest.mark.parametrize(
    ("reach", "target", "address", "is_blocked"),
    [
        ("url", "https://a.test/x?a=1&b=2", "http://a.test./%78?b=2&utm_id=1&a=1", True),
        ("url", "https://a.test/x", "https://a.test/x/", False),
        ("url", "https://a.test/x", "https://a.test/x?page=2", False),
        ("prefix", "https://a.test/u/", "http://a.test/u/ann?page=2", True),
        ("prefix", "https://a.test/u/", "https://a.test/us", False),
        ("prefix", "https://a.test/", "https://a.test.evil.test/", False),
        ("domain", "a.test", "https://x.y.a.test.:8443/", True),
        ("domain", "a.test", "https://aa.test/", False),
        ("domain", "[2001:db8::1]", "http://[2001:db8::1]:8080/", True),
    ],
)
def test_what_a_takedown_covers(reach, target, address, is_blocked):
    blocks = Blocklist([Block(1, reach, target, "other")])
    assert bool(blocks.find(match_keys_of(address))) == is_blocked
    assert blocks.exclusions.allow(address) != is_blocked
