"""Shorthand for the tags of test pages."""

import json
from html import escape


def meta(name, content):
    return f'<meta property="{name}" content="{escape(content)}">'


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def article(**properties):
    return json_ld({"@type": "NewsArticle", **properties})
