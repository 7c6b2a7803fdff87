"""Turns the bytes of a page into plain values. Pure: no network, settings or database."""

from fetcher.extraction.files import describe_file, is_page, sniff
from fetcher.extraction.oembed.answers import with_oembed
from fetcher.extraction.oembed.endpoints import oembed_address
from fetcher.extraction.reading import read_page
from fetcher.extraction.text import clean_text
from fetcher.extraction.url_titles import title_from_url
from fetcher.extraction.validation import checked
from fetcher.extraction.walls import failure_of_error

__all__ = [
    "checked",
    "clean_text",
    "describe_file",
    "failure_of_error",
    "is_page",
    "oembed_address",
    "read_page",
    "sniff",
    "title_from_url",
    "with_oembed",
]
