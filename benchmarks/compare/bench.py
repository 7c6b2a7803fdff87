"""The services and data that the benchmark's rows share. Each starts when first needed."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property

from benchmarks.compare import load, seeds, sites
from benchmarks.compare.services import iframely, linkcard, synapse

SEEDED_AT_ONCE = 150_000


class Bench(ExitStack):
    def __init__(self, *, is_quick, has_peers, profiler, folder=None):
        super().__init__()
        self.is_quick = is_quick
        self.has_peers = has_peers
        self.profiler = profiler
        self.folder = folder  # Of saved pages and pictures.
        self.rounds = self.size(3, quick=1)
        self.spread = self.size(100_000, quick=30_000)

    def size(self, full, *, quick):
        return quick if self.is_quick else full

    @cached_property
    def linkcard(self):
        service = self.enter_context(linkcard.running(self.profiler))
        pids = {role: pids for role, pids in service.pids().items() if role != "postgres"}
        print(f"  Linkcard's processes: {pids}")
        return service

    @cached_property
    def iframely(self):
        """A list, which is empty without peers."""
        return [self.enter_context(iframely.running())] if self.has_peers else []

    @cached_property
    def synapse(self):
        """A list, which is empty without peers."""
        return [self.enter_context(synapse.running())] if self.has_peers else []

    @property
    def peers(self):
        return [*self.iframely, *self.synapse]

    @property
    def previewers(self):
        return [self.linkcard, *self.peers]

    @cached_property
    def site(self):
        return self.enter_context(sites.FastSite())

    @cached_property
    def model(self):
        """An illustrated article with a fetched card, which the seeded cards are copies of."""
        article = next(sites.new_articles(self.site, photo_share=1))
        self.fetch(self.linkcard, [article])
        return article

    @cached_property
    def cached_cards(self):
        """Requests for `spread` seeded cards, which are in the table and in Redis."""
        self.seed_cards(self.model.url, 0, self.spread)
        self.linkcard.call("cache_cards", self.spread)
        return self.questions_about_seeds(range(self.spread))

    @cached_property
    def codes(self):
        """`spread` short links, which are in the table and in Redis."""
        created = self.linkcard.stack.post("/api/v1/links", {"url": seeds.url_of(0)})
        self.linkcard.call("copy_link", created.json()["code"], self.spread)
        return [seeds.code_of(number) for number in range(self.spread)]

    def seed_cards(self, model_url, start, stop):
        """Seed in two threads, in steps small enough to stay within a command's timeout."""
        service, step = self.linkcard, min((stop - start + 1) // 2, SEEDED_AT_ONCE)

        def copy(first):
            service.call("copy_card", model_url, first, min(first + step, stop))

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(copy, range(start, stop, step)))
        service.call("settle_cards")

    def questions_about_seeds(self, numbers):
        title = self.model.title
        return [self.linkcard.question(seeds.Seed(seeds.url_of(each), title)) for each in numbers]

    def fetch(self, service, articles):
        """Have the service fetch these cards, and return requests that ask for them again."""
        questions = list(map(service.question, articles))
        load.closed(service.endpoint, questions, at_once=8).checked()
        return questions
