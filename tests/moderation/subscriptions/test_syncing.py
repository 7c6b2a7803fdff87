import bz2
import gzip
import io
import zipfile
from base64 import b64encode

import pytest
from django.core.management import CommandError

from moderation import blocklist
from moderation.models import AuditEntry, Shard, Subscription
from tests.support.sites import Listener, redirect
from tests.support.staff import command

GOOD = "a.example\nb.example\nhttps://c.example/bad\nco.uk\n"
OTHER = b"d.example\ne.example\nf.example\n"


def blocked(*hosts):
    return [host for host in hosts if blocklist.find([f"{host}.example/"])]


def packed(data):
    return {"body_base64": b64encode(data)}


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("csv.txt", data)
    return file.getvalue()


@pytest.fixture
def feed(api, site):
    site.routes["/list"] = {"body": GOOD, "headers": {"ETag": '"1"', "Last-Modified": "Monday"}}
    command("block_list", "add", "Feed", site.url("/list?key=secret"), "--category", "Malware")
    said = command("block_list", "sync")
    assert said == "Feed: 2 hosts and 1 URL (skipped: 1 public suffix).\n"
    return site


def test_a_list_is_added_synced_and_removed(feed):
    assert blocklist.find(["www.a.example/x"])[1:] == ("domain", "a.example", "malware", "Feed")
    assert blocked(*"abcd") == ["a", "b"]
    feed.routes["/list"] = {"body": "b.example\nd.example"}
    command("block_list", "sync", "feed")
    assert blocked(*"abcd") == ["b", "d"]
    assert "secret" not in command("block_list", "list") + str(AuditEntry.objects.values())

    command("block_list", "remove", "feed")
    assert (blocked(*"abcd"), Shard.objects.count()) == ([], 0)
    assert [each.action for each in AuditEntry.objects.order_by("id")] == ["add", "delete"]


def test_a_sync_is_conditional(feed):
    feed.routes["/list"] = {"status": 304}
    assert "unchanged" in command("block_list", "sync")
    asked = feed.requests[-1].headers
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == ('"1"', "Monday")
    assert blocked("a") == ["a"]


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, zipped])
def test_a_packed_list_behind_a_redirect_is_read(feed, make_site, pack):
    feed.routes["/list"] = redirect(make_site({"/": packed(pack(OTHER))}).url())
    command("block_list", "sync")
    assert blocked(*"abd") == ["d"]


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ({"status": 503, "body": OTHER}, "status 503"),
        ({"body": ""}, "empty"),
        ({"body": "<html><body>Maintenance"}, "error page"),
        ({"body": OTHER, "headers": {"Content-Length": 500}}, "cut off"),
        (
            {"raw": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\na\r\nd.example\n\r\n"},
            "cut",
        ),
        ({"raw": b"HTTP/1.0 200 OK\r\n\r\nd.example\ne.exam"}, "seems cut off"),
        (packed(gzip.compress(OTHER)[:-9]), "cut off"),
        (packed(zipped(OTHER)[:-9]), "cut off"),
        ({"body": OTHER, "bomb": 2**21}, "larger than 1 MB"),
        (packed(gzip.compress(OTHER * 40_000)), "larger than 1 MB"),
        (redirect("/list"), "redirects too often"),
    ],
)
def test_a_bad_download_keeps_the_last_good_list(feed, settings, route, cause):
    settings.LINKCARD_BLOCK_LIST_MEGABYTES = 1
    feed.routes["/list"] = route
    with pytest.raises(CommandError, match=f"{cause}.*stays in force: 2 hosts and 1 URL"):
        command("block_list", "sync")
    assert blocked(*"abd") == ["a", "b"]
    assert cause in Subscription.objects.get().failure

    feed.routes["/list"] = {"body": OTHER}
    command("block_list", "sync")
    assert (blocked(*"abd"), Subscription.objects.get().failure) == (["d"], "")


def test_a_list_is_fetched_under_the_guard(feed):
    with Listener() as private:
        feed.routes["/list"] = redirect(private.url())
        command("block_list", "add", "direct", private.url())
        with pytest.raises(CommandError, match=r"(?s)not public.*not public"):
            command("block_list", "sync")
        assert private.connections == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "new", "/no/such/file"], "no file"),
        (["add", "new", "ftp://lists.example/a"], "http and https"),
        (["add", "feed", "https://lists.example/a"], "another address"),
        (["add", "", "https://lists.example/a"], "name"),
        (["add", "new", "https://lists.example/a", "--minutes", "1"], "interval"),
        (["remove", "fed"], "Subscribed: Feed"),
    ],
)
def test_a_wrong_command_names_its_cause(feed, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        command("block_list", *arguments)
    assert Subscription.objects.count() == 1
