"""Linkcard and its baselines, behind one interface."""

import json
from contextlib import nullcontext
from urllib.parse import quote

from benchmarks.compare import usage
from benchmarks.compare.client import Endpoint
from benchmarks.compare.load import Question
from tests.support.processes import ROOT

TOOLS = ROOT / ".tools"


class Service:
    name: str
    endpoint: Endpoint
    route: str  # A preview request's path and query, up to the link's URL.
    processes: dict  # By role.

    def shows(self, answer, article):
        """Whether a decoded answer has the article's title and, if it has one, its photograph."""
        raise NotImplementedError

    def is_illustrated(self, answer):
        """Whether a decoded answer has any title, and a picture that the service has fetched."""
        raise NotImplementedError

    def question(self, article):
        def is_right(response):
            return response.status == 200 and self.shows(json.loads(response.body), article)

        return Question(self.route + quote(article.url, safe=""), is_right)

    def pids(self):
        return {role: process.family() for role, process in self.processes.items()}

    def cpu_seconds(self):
        return {role: usage.family_seconds(process) for role, process in self.processes.items()}

    def megabytes(self):
        return {role: usage.megabytes(pids) for role, pids in self.pids().items()}

    def observed(self):
        """A context manager around each measurement."""
        return nullcontext()
