"""Indexes the targets of the links that exist, and gives them the redirects of their cards."""

from collections import defaultdict
from typing import Any

from ada_url import URL
from django.db import migrations

from fetcher.links import link_to
from fetcher.match_keys import match_key_of, match_keys_of

BATCH = 500


def index_targets(apps: Any, schema_editor: Any) -> None:
    link_model, target_model = (
        apps.get_model("shortlinks", n) for n in ("ShortLink", "LinkTarget")
    )
    cards = apps.get_model("previews", "Card").objects.values_list("url_key", "url", "visited")
    links = link_model.objects.filter(deleted_at=None).only("url", "rules", "split", "fallback_url")
    last = 0
    while batch := list(links.filter(pk__gt=last).order_by("pk")[:BATCH]):
        last = batch[-1].pk
        targets = [
            (link, url, link_to(url).url_key) for link in batch for url in _web_targets(link)
        ]
        rows = {(link.pk, key) for link, _, key in targets}
        target_model.objects.bulk_create(target_model(link_id=pk, url_key=key) for pk, key in rows)
        hops = defaultdict(set)
        for key, url, visited in cards.filter(url_key__in={key for _, key in rows}):
            hops[key].update(match_keys_of(url, *visited)[1:])
        redirects: defaultdict[int, dict[str, list[str]]] = defaultdict(dict)
        for link, url, key in targets:
            if hops[key]:
                redirects[link.pk][match_key_of(url)] = sorted(hops[key])
        for pk, found in redirects.items():
            link_model.objects.filter(pk=pk).update(redirects=found)


def _web_targets(link: Any) -> list[str]:
    urls = (link.url, link.fallback_url, *(each["url"] for each in (*link.rules, *link.split)))
    return [URL(url).href for url in urls if url.lower().startswith(("http:", "https:"))]


class Migration(migrations.Migration):
    dependencies = [("shortlinks", "0005_link_targets"), ("previews", "0005_wants_sections")]

    operations = [migrations.RunPython(index_targets, migrations.RunPython.noop)]
