"""A steady, light mix of everything that clients do, with a record of every answer."""

import itertools
import threading
from collections import Counter, defaultdict
from contextlib import contextmanager

import requests

HANG_SECONDS = 20  # Far beyond any timeout of ours, so that a busy machine is not a hang.
PAUSE_SECONDS = 0.4
MAX_ROUNDS = 500


class Traffic:
    def __init__(self, stack, site):
        self.stack, self.site = stack, site
        self.card = stack.card(site.url("/known"))
        self.link = stack.post("/api/v1/links", {"url": site.url("/known")}).json()
        self.answers = defaultdict(list)  # By kind: a response, or what was raised instead.
        self._numbers = itertools.count()
        self._stopped = threading.Event()
        self._kinds = (self.hit, self.miss, self.image, self.click, self.shorten, self.takedown)
        self.click()  # Now it is cached too.
        self.clicks_before = 1

    def hit(self):
        return self._get("/api/v1/preview", url=self.site.url("/known"))

    def miss(self):
        return self._get("/api/v1/preview", url=self._new_url(), wait=0.5)

    def image(self):
        return self._get(self.card["image"]["url"])

    def click(self):
        browser = {
            "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
        }
        return self.stack.get(self.link["short_url"], key="", headers=browser, timeout=HANG_SECONDS)

    def shorten(self):
        return self.stack.post(
            "/api/v1/links", {"url": self.site.url("/known")}, timeout=HANG_SECONDS
        )

    def takedown(self):
        body = {"url": self._new_url(), "note": "Under load"}
        response = self.stack.post("/api/v1/takedowns", body, timeout=HANG_SECONDS)
        response.taken_down = body["url"]
        return response

    def statuses(self, kind):
        return Counter(getattr(answer, "status_code", answer) for answer in self.answers[kind])

    @contextmanager
    def flowing(self):
        threads = [threading.Thread(target=self._repeat, args=[kind]) for kind in self._kinds]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopped.set()
            for thread in threads:
                thread.join()

    def _repeat(self, kind):
        for _ in range(MAX_ROUNDS):
            try:
                answer = kind()
            except requests.RequestException as error:
                answer = type(error).__name__
            self.answers[kind.__name__].append(answer)
            if self._stopped.wait(PAUSE_SECONDS):
                return

    def _get(self, path, **query):
        return self.stack.get(path, params=query, timeout=HANG_SECONDS)

    def _new_url(self):
        return self.site.url(f"/new/{next(self._numbers)}")
