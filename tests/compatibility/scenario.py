"""What is done to a release to fill its stores, and what it is then asked."""

from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from tests.compatibility.answers import BROWSER, PASSWORD, Admin, ask, exported_links
from tests.compatibility.web import BANNED, MILL, PAGES
from tests.support.sites import eventually

LINKS, TAKEDOWNS = "/api/v1/links", "/api/v1/takedowns"
OLD_LINKS = f"code,url,title,clicks,created\nXk3fP,{MILL}/menu?a=b%20c,Café,41,2019-03-04\n"


class Scenario:
    """`topics` holds the requests with their answers, and `facts` what else the tests need."""

    def __init__(self, stack):
        self.stack = stack
        self.topics = {}
        self.facts = {}

    def play(self):
        self.make_keys()
        self.make_cards()
        self.make_links()
        self.click()
        self.override()
        self.take_down()
        self.ask_about_cards()
        self.ask_about_links()
        self.facts["export"] = exported_links(self.stack)

    def make_keys(self):
        self.keys = self.facts["keys"] = {
            "shop": self.stack.create_key("shop", "--scopes", "preview,moderate,links"),
            "reader": self.stack.create_key("shop", "--scopes", "preview"),
            "revoked": self.stack.create_key("shop"),
            "blog": self.stack.create_key("blog"),  # The tests add to this account alone.
        }
        self.stack.run("revoke_key", self.keys["revoked"])

    def make_cards(self):
        names = ("mill", "moved", "mill.png", "missing", *PAGES)
        urls = [f"{BANNED}/story", *(f"{MILL}/{name}" for name in names)]
        self.cards = {url: self.stack.card(url) for url in urls}
        self.stack.card(f"{MILL}/mill", lang="de")

    def make_links(self):
        now = datetime.now(UTC)
        own_card = {"title": "Our own", "description": "Said here", "image_url": f"{MILL}/own.png"}
        wanted = [
            {"title": "Mühle", "tags": ["flour", "water"], "pinned": True},
            {"code": "Früh-2", "url": f"{MILL}/a?b=%2F#c", "forward_query": True},
            {"code": "docs/start", "domain": "go.test"},
            {"code": "own-card", "card": own_card},
            {"code": "expiring", "expires_at": (now + timedelta(days=30)).isoformat()},
            {"code": "expired", "expires_at": (now - timedelta(days=1)).isoformat()},
            {"code": "banned", "url": f"{BANNED}/story"},
            {"code": "edited"},
            {"code": "deleted"},
            {},
        ]
        self.links = [self.call("POST", LINKS, {"url": f"{MILL}/mill"} | each) for each in wanted]
        self.call("PATCH", f"{LINKS}/edited", {"url": f"{MILL}/old"})
        self.facts["deleted"] = [link["code"] for link in self.links[-2:]]
        for code in self.facts["deleted"]:
            self.call("DELETE", f"{LINKS}/{code}")
        assert eventually(lambda: self.call("GET", f"{LINKS}/own-card")["card"]["image"], 60)
        table = self.stack.folder / "old.csv"
        table.write_text(OLD_LINKS, "utf-8")
        self.stack.run("import_links", table, "--account", "shop")

        once = {"json": {"url": f"{MILL}/old"}, "headers": {"Idempotency-Key": "order-7"}}
        retried = self.note("links", "POST", LINKS, key="blog", **once)["json"]
        self.call("POST", LINKS, {"url": f"{MILL}/mill", "code": "counted"}, key="blog")
        self.facts["codes"] = [link["code"] for link in [*self.links, retried]]

    def click(self):
        visitor = BROWSER | {"Referer": "http://news.test/today", "CF-IPCountry": "NZ"}
        for code, key in ((self.links[0]["code"], "shop"), ("Xk3fP", "shop"), ("counted", "blog")):
            for headers in (visitor, visitor, BROWSER, {"User-Agent": "curl/8.0"}):
                assert self.stack.get(f"/s/{code}", key="", headers=headers).status_code == 302
            self.await_bot_click(code, key)

    def await_bot_click(self, code, key):
        assert eventually(lambda: self.call("GET", f"{LINKS}/{code}", key=key)["bot_clicks"], 60)

    def override(self):
        account = ("--no-input", "--username", "keeper", "--email", "keeper@linkcard.test")
        self.stack.run("createsuperuser", *account, env={"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
        values = {"title": "By staff", "description": "Mended", "image_url": f"{MILL}/staff.png"}
        with Admin(self.stack) as admin:
            admin.sign_in()
            admin.submit("previews/override/add/", url=f"{MILL}/overridden", **values)
            rule = {"domain": urlsplit(MILL).hostname, "user_agent": "MillReader/1"}
            admin.submit("moderation/domainrule/add/", **rule)
            self.facts["session"] = admin.cookies["sessionid"]
        assert eventually(lambda: self.stack.card(f"{MILL}/overridden")["title"] == "By staff", 60)

    def take_down(self):
        self.call("POST", "/api/v1/reports", {"url": f"{MILL}/old", "reason": "Out of date"})
        mistake = self.call("POST", TAKEDOWNS, {"url": f"{MILL}/restored", "note": "A mistake"})
        self.call("DELETE", f"{TAKEDOWNS}/{mistake['id']}")
        self.call("POST", TAKEDOWNS, {"url": f"{MILL}/removed", "note": "Asked for by its author"})
        self.call("POST", TAKEDOWNS, {"prefix": f"{MILL}/private/", "note": "Not for the public"})
        self.call("POST", TAKEDOWNS, {"domain": urlsplit(BANNED).hostname, "note": "Phishing"})
        assert eventually(lambda: self.stack.request("HEAD", "/s/banned").status_code == 410, 60)

    def ask_about_cards(self):
        topics = {
            "cards": ("mill", "moved", "mill.png", "missing", "old"),
            "takedowns": ("removed", "private/notes", "restored"),
            "overrides": ("overridden",),
        }
        for topic, names in topics.items():
            for name in names:
                self.note_card(topic, f"{MILL}/{name}")
        self.note_card("takedowns", f"{BANNED}/story")
        self.note_card("cards", f"{MILL}/mill", lang="de", include="raw")
        self.note("takedowns", "GET", TAKEDOWNS)
        self.note("takedowns", "HEAD", "/s/banned", key=None)

        mill = self.cards[f"{MILL}/mill"]
        path = urlsplit(mill["image"]["url"]).path
        outdated = f"{path.partition('-')[0]}-{'0' * 12}.webp"
        icon = urlsplit(mill["icon"]["url"]).path
        own = urlsplit(self.call("GET", f"{LINKS}/own-card")["card"]["image"]).path
        for each in (path, f"{path}?w=320", path.replace(".webp", ".jpg"), outdated, icon, own):
            self.note("images", "GET", each, key=None)

    def ask_about_links(self):
        self.note("links", "GET", LINKS)
        self.note("links", "GET", f"{LINKS}?tag=flour")
        self.note("links", "HEAD", "/docs/start", key=None, headers={"Host": "go.test"})
        for code in ["Xk3fP", *(link["code"] for link in self.links if not link["domain"])]:
            self.note("links", "HEAD", f"/s/{code}?from=mail", key=None)  # HEAD is no click.
        for code in ("Xk3fP", self.links[0]["code"]):
            stats = self.note("clicks", "GET", f"{LINKS}/{code}/stats")["json"]
            del stats["since"]  # Counted back from the day of asking.
        for key in self.keys:
            self.note("keys", "GET", f"{LINKS}/edited", key=key)
            self.note("keys", "GET", f"/api/v1/preview?url={MILL}/old", key=key)

    def note_card(self, topic, url, **query):
        """With its image, under the address that a client got before any takedown."""
        card = self.note(topic, "GET", "/api/v1/preview", params={"url": url} | query)["json"]
        if image := card["image"] or self.cards[url]["image"]:
            self.note(topic, "GET", urlsplit(image["url"]).path, key=None)

    def note(self, topic, method, path, key="shop", **options):
        request = {"method": method, "path": path, "key": self.keys.get(key, ""), **options}
        answer = ask(self.stack, request)
        assert answer["status"] < 500, self.stack.logs()
        self.topics.setdefault(topic, []).append({"request": request, "answer": answer})
        return answer

    def call(self, method, path, json=None, key="shop"):
        response = self.stack.request(method, path, json=json, key=self.keys[key])
        assert response.ok, response.text
        return response.json() if response.content else None
