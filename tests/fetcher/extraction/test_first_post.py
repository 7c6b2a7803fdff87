import pytest

from fetcher.extraction.fields.first_post import LAYOUTS
from tests.support.markup import json_ld, meta

SITE = "https://valley.example"
TITLE = "<title>Which oil?</title><h1>Which oil?</h1>"
TIME = "<time datetime={day}T10:00:00+02:00></time>"
XENFORO_POST = f"<article class='message message--post' data-author='{{name}}'>{TIME}</article>"

# For each engine: a thread's address, what comes before its posts, and a post.
THREADS = {
    "bbpress": (
        "/topic/oil/",
        "<body class=bbpress><ul class=bbp-replies><li class=bbp-body>",
        "<p class=bbp-reply-post-date>{day}</p><b class=bbp-author-name>{name}</b>",
    ),
    "discourse": (
        "/t/oil/41",
        meta("generator", "Discourse 3.4") + "<body><noscript data-path=/t/oil/41>",
        f"<div id=post_{{n}}><b class=creator><a><span>{{name}}</span></a></b>{TIME}</div>",
    ),
    "discuz": (
        "/thread-41-1-1.html",
        meta("generator", "Discuz! X3.5") + "<div id=postlist>",
        "<div class=plhin><p class=authi><a>{name}</a><p class=authi><em>{day}</em></div>",
    ),
    "flarum": (
        "/d/41-oil",
        "<div id=flarum-loading></div><noscript id=flarum-content>",
        f"<article><h3 class=PostUser-name>{{name}}</h3>{TIME}</article>",
    ),
    "fluxbb": (
        "/viewtopic.php?id=41",
        "<div id=punviewtopic>",
        "<div class={place}post><h2><a>{day}</a></h2><dl class=postleft><dt>{name}</dl></div>",
    ),
    "gainsight": (
        "/gears-3/oil-41",
        "<body class=twig_page-topic>",
        f"<div class=qa-topic-{{place}}-post><a class=qa-username>{{name}}</a>{TIME}</div>",
    ),
    "invision": (
        "/topic/41-oil/",
        "<body class=ipsApp>",
        f"<article class=cPost><h3 class=cAuthorPane_author>{{name}}</h3>{TIME}</article>",
    ),
    "khoros": (
        "/t5/gears/oil/td-p/41",
        "<body class=lia-body>",
        "<div class=lia-message-view-wrapper><a class=lia-user-name-link>{name}</a>"
        "<i class=local-date>\u200e{day}</i></div>",
    ),
    "lemmy": (
        "/post/41",
        "<div class=lemmy-site>",
        "<div class=post-listing><a class=person-listing>@{name}</a>"
        "<i class=moment-time data-tippy-content={day}>a year ago</i></div>",
    ),
    "mybb": (
        "/Thread-oil",
        "<div id=posts>",
        "<div class=post><p class=author_information><a>{name}</a><p class=post_date>{day}"
        "<p class=postbit_buttons></div>",
    ),
    "nodebb": (
        "/topic/41/oil",
        "<body class=page-topic><ul class=posts>",
        "<li data-username='{name}'><i class=timeago title={day}></i>",
    ),
    "phpbb": (
        "/viewtopic.php?t=41",
        "<body id=phpbb>",
        "<div class=post><p>Joined: 1 May 2009<p class=author>by <strong>{name}</strong> » {day}"
        "</div>",
    ),
    "smf": (
        "/index.php?topic=41.0",
        "<div id=forumposts>",
        "<div class=poster><h4>{name}</h4></div><p class=keyinfo><i class=smalltext>{day}</i></p>",
    ),
    "stackexchange": (
        "/questions/41/oil",
        "<body class=question-page><div id=question><p class=user-details><a>An Editor</a></p>",
        "<div class=owner><i class=relativetime title={day}></i>"
        "<p class=user-details><a>{name}</a></div>",
    ),
    "vanilla": (
        "/discussion/41/oil",
        "<body id=vanilla_discussion_index>",
        f"<div class=ItemDiscussion><a class=Username>{{name}}</a>{TIME}</div>",
    ),
    "vbulletin": (
        "/showthread.php?t=41",
        meta("generator", "vBulletin 4.2"),
        "<div class=postcontainer><i class=postdate>{day}</i><a class=username>{name}</a></div>",
    ),
    "wpforo": (
        "/community/gears/oil/",
        meta("article:published_time", "2015-01-01") + "<body class='page wpft-post'>",
        "<div class=wpfp-{place}><p class=author-name>{name}<p class=cbleft>Posted: {day}</div>",
    ),
    "xenforo": ("/threads/oil.41/", "<html id=XF>", XENFORO_POST),
}


def posts(post):
    first = post.format(name="mill_42", day="2021-10-19", n=1, place="first")
    return first + post.format(name="Tamsin Orrowby", day="2022-05-02", n=2, place="next")


def credit(page):
    return page.author, page.published_at and page.published_at[:10]


@pytest.mark.parametrize("engine", LAYOUTS)
def test_a_thread_has_the_author_and_date_of_its_first_post(read, engine):
    path, start, post = THREADS[engine]
    page = read(start + TITLE + posts(post), SITE + path).page
    assert (page.type, *credit(page)) == ("discussion", "mill_42", "2021-10-19")
    assert page.sources["author"] == page.sources["published_at"] == "html:forum"


@pytest.mark.parametrize(
    "end", ["page-2", "page/12/", "page3", "p2", "?page=2", "?t=41&start=20", "?topic=41.15"]
)
def test_a_later_page_is_not_credited_to_its_first_reply(read, end):
    html = f"<html id=XF>{TITLE}{posts(XENFORO_POST)}"
    assert credit(read(html, f"{SITE}/threads/oil.41/{end}").page) == (None, None)
    canonical = f"<link rel=canonical href='/threads/oil.41/{end}'>"
    assert credit(read(html + canonical, f"{SITE}/threads/oil.41/post-9").page) == (None, None)


@pytest.mark.parametrize(
    "path", ["oil.41/page-1", "oil.41/?start=0", "my-page-2-is-blank.41/", "error-on-page-2.41/"]
)
def test_other_addresses_are_first_pages(read, path):
    html = f"<html id=XF>{TITLE}{posts(XENFORO_POST)}"
    assert read(html, f"{SITE}/threads/{path}").page.author == "mill_42"


@pytest.mark.parametrize(
    "html",
    [
        "<p class=p-description><a class=username>admin</a><time datetime=2020-03-04></time></p>",
        json_ld(
            {"@type": "DiscussionForumPosting", "author": "admin", "datePublished": "2020-03-04"}
        ),
    ],
)
def test_a_later_page_may_name_the_starter(read, html):
    html = f"<html id=XF>{TITLE}{html}{posts(XENFORO_POST)}"
    assert credit(read(html, f"{SITE}/threads/oil.41/page-2").page) == ("admin", "2020-03-04")


def test_an_unknown_engine_is_read_by_its_microdata(read):
    facts = "<b itemprop=author>{}</b><time itemprop=dateCreated datetime={}></time>"
    html = (
        f"<div itemscope itemtype=https://schema.org/Question>{TITLE}"
        "<div itemprop=acceptedAnswer itemscope itemtype=https://schema.org/Answer>"
        f"{facts.format('Tamsin Orrowby', '2022-05-02')}</div>"
        f"{facts.format('mill_42', '2021-10-19')}</div>"
    )
    assert credit(read(html).page) == ("mill_42", "2021-10-19")


def test_a_forums_own_offset_beats_utc(read):
    stated = json_ld({"@type": "DiscussionForumPosting", "datePublished": "2021-10-19T08:00Z"})
    page = read(f"<html id=XF>{stated}{posts(XENFORO_POST)}", f"{SITE}/threads/oil.41/").page
    assert page.published_at == "2021-10-19T10:00:00+02:00"
