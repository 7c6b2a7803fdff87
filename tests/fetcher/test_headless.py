"""Each test starts a real Chromium, so each covers a good deal."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest
from django.core.exceptions import ImproperlyConfigured

from fetcher.client import Deadline
from fetcher.failures import Failure, FetchError
from fetcher.headless import gateway, render_page
from tests.support.proxies import our_proxy
from tests.support.sites import Listener, Site, page, redirect

pytestmark = pytest.mark.usefixtures("mock_web")

EVERY_WAY_OUT = """
<link rel=preconnect href="http://PLACE"><link rel=dns-prefetch href="http://localhost">
<link rel=prefetch href="http://PLACE/"><link rel=stylesheet href="http://PLACE/">
<script type=speculationrules>{"prefetch": [{"urls": ["http://PLACE/"]}]}</script>
<script src="http://PLACE/"></script><script src="/bounce"></script>
<img src="http://PLACE/"><iframe src="http://PLACE/"></iframe><object data="http://PLACE/"></object>
<script>
const ways = [
  () => fetch("http://PLACE/"),
  () => fetch("http://localhost:PORT/"),
  () => fetch("/bounce"),
  () => new WebSocket("ws://PLACE/"),
  () => new EventSource("http://PLACE/"),
  () => new WebTransport("https://PLACE/"),
  () => navigator.sendBeacon("http://PLACE/", "x"),
  () => navigator.serviceWorker.register("/worker.js"),
  () => window.open("http://PLACE/"),
  () => new Worker(URL.createObjectURL(new Blob([WORKER]))),
  () => new SharedWorker(URL.createObjectURL(new Blob([WORKER]))),
  async () => {
    const urls = ["stun:PLACE", "turn:PLACE?transport=tcp"];
    const peer = new RTCPeerConnection({iceServers: [{urls, username: "a", credential: "b"}]});
    peer.createDataChannel("a");
    await peer.setLocalDescription();
  },
];
for (const way of ways) try { way() } catch {}
document.title = "tried " + ways.length;
</script>
""".replace("WORKER", """'fetch("http://PLACE/"); new WebSocket("ws://PLACE/")'""")


def render(url, seconds=30, **options):
    return render_page(url, headers={"User-Agent": "Bot"}, seconds=seconds, **options)


def failure_of(url, **options):
    with pytest.raises(FetchError) as caught:
        render(url, **options)
    return caught.value.failure


def script(text):
    return {"headers": {"Content-Type": "text/javascript; charset=utf-8"}, "body": text}


def test_renders_an_application_and_fetches_only_what_it_needs():
    shell = """<link rel=stylesheet href=/a.css><img src=/a.png><video src=/a.mp4></video>
        <iframe src=/frame></iframe>
        <script src=/tracker.js></script><script src=/old.js></script>"""
    with Site(tls=True) as site, Site(tls=True) as api, ThreadPoolExecutor() as threads:
        api.routes["/data"] = {"headers": {"Access-Control-Allow-Origin": "*"}, "body": "Mühle"}
        site.routes = {
            "/": {"status": 302, "headers": {"Location": "/app", "Set-Cookie": ["a=1", "b=2"]}},
            "/app": page(None, body=shell) | {"needs_cookie": "a=1; b=2", "compress": "br"},
            "/old.js": redirect("/app.js"),
            "/app.js": script(f"""
                alert("Hello"); fetch("/order", {{method: "POST"}});
                fetch("{api.origin}/data", {{headers: {{"X-Key": "1"}}}})
                    .then(answer => answer.text()).then(text => document.title = text)"""),
        }
        rendering = threads.submit(render, site.url(), may_request=lambda url: "tracker" not in url)
        final_url, html = rendering.result()
    assert final_url == site.url("/app")
    assert "<title>Mühle</title>" in html.decode()
    assert [request.path for request in site.requests] == ["/", "/app", "/old.js", "/app.js"]
    assert {request.headers["User-Agent"] for request in site.requests} == {"Bot"}


@pytest.mark.parametrize("way_out", [nullcontext, our_proxy])
def test_a_page_finds_no_way_to_a_private_address(settings, dns, monkeypatch, way_out):
    monkeypatch.setattr("fetcher.headless.browser.NO_WEBRTC", "")  # The flags must hold alone.
    dns["localhost"] = ["127.0.0.1"]
    with (
        way_out() as settings.LINKCARD_EGRESS_PROXY,
        Listener() as listener,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        Site() as site,
    ):
        udp.bind((listener.address, listener.port))
        body = EVERY_WAY_OUT.replace("PLACE", "127.0.0.1:PORT").replace("PORT", str(listener.port))
        site.routes = {"/": page(None, body=body), "/bounce": redirect(listener.url())}
        _, html = render(site.url())
        with pytest.raises(BlockingIOError):
            udp.recv(1, socket.MSG_DONTWAIT)
    assert b"<title>tried 12</title>" in html
    assert site.hits("/bounce") == 2
    assert listener.connections == 0


def test_a_script_that_moves_to_a_private_address_fails_the_render():
    with Listener() as listener, Site() as site:
        site.routes["/"] = page(body=f"<script>location = '{listener.url()}'</script>")
        assert failure_of(site.url()) == Failure.PRIVATE_ADDRESS
    assert listener.connections == 0


def test_a_script_that_never_ends_is_a_timeout():
    with Site({"/": page(body="<script>for (;;);</script>")}) as site:
        assert failure_of(site.url(), seconds=2) == Failure.TIMEOUT


def test_a_greedy_page_is_bounded_in_requests_and_size():
    greedy = """<script>
        String.prototype.slice = function () { return this };
        document.body.hidden = true;
        document.body.append("é".repeat(3e6));
        for (let n = 0; n < 150; n++) fetch("/data?" + n);
    </script>"""
    with Site({"/": page("Greedy", body=greedy), "/data": {"delay": 0.01}}) as site:
        _, html = render(site.url())
    assert gateway.MAX_PAGE_BYTES - 1 <= len(html) <= gateway.MAX_PAGE_BYTES
    assert 'content="Greedy"' in html.decode()
    assert len(site.requests) == gateway.MAX_REQUESTS
    assert site.peak_busy <= 5


@pytest.mark.parametrize(
    ("kind", "route", "answered", "failure"),
    [
        ("Document", redirect("/"), 6, Failure.TOO_MANY_REDIRECTS),
        ("Document", {"status": 404}, 0, Failure.HTTP_ERROR),
        ("Script", {"endless": True}, 0, Failure.TOO_LARGE),
        ("Script", {"bomb": gateway.MAX_RESOURCE_BYTES}, 4, Failure.TOO_LARGE),
    ],
)
def test_the_gateway_stops_at_its_limits(kind, route, answered, failure):
    way = gateway.Gateway({}, Deadline(30), lambda url: True)
    with Site({"/": route}) as site:
        request = gateway.Request(site.url(), "GET", kind, {})
        for _ in range(answered):
            way.answer(request)
        with pytest.raises(FetchError) as caught:
            way.answer(request)
    assert caught.value.failure == failure


def test_a_local_file_is_not_rendered(tmp_path):
    (tmp_path / "page.html").write_text("<title>Local</title>")
    assert failure_of((tmp_path / "page.html").as_uri()) == Failure.UNREADABLE


def test_a_missing_browser_names_the_setting(settings, tmp_path):
    settings.LINKCARD_CHROMIUM = str(tmp_path / "missing")
    with pytest.raises(ImproperlyConfigured, match="LINKCARD_CHROMIUM"):
        render("http://site.test/")
