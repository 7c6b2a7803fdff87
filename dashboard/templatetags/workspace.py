"""Template tags and filters of the workspace."""

import secrets
from datetime import datetime
from urllib.parse import unquote

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dashboard.workspace import once, pages
from dashboard.workspace.forms.rows import DEVICES
from moderation.models import Action, AuditEntry
from shortlinks import hosts
from shortlinks.editing.routing import CONDITIONS, Entry
from shortlinks.models import ShortLink

register = template.Library()


@register.simple_tag
def icon(name: str) -> SafeString:
    """One of the symbols in `workspace/parts/icons.html`."""
    return format_html('<svg class="icon" aria-hidden="true"><use href="#i-{}"/></svg>', name)


@register.simple_tag
def once_token() -> SafeString:
    token = secrets.token_urlsafe(16)
    return format_html('<input type="hidden" name="{}" value="{}">', once.FIELD, token)


@register.filter
def bare(url: str) -> str:
    """A web address without its scheme."""
    return url.removeprefix("https://").removeprefix("http://")


@register.filter
def readable(short_url: str) -> str:
    """A short link without its scheme, and with its code as it was typed."""
    return unquote(bare(short_url))


@register.filter
def with_chosen(tags: list[str], chosen: str | None) -> list[tuple[str, bool]]:
    """The options of a tag filter. The chosen tag is among them even if no recent link has it."""
    options = [(tag, tag.casefold() == (chosen or "").casefold()) for tag in tags]
    is_missing = not any(is_chosen for _, is_chosen in options)
    return [(chosen, True), *options] if chosen and is_missing else options


@register.filter
def thousands(number: int | None) -> str:
    return f"{number or 0:,}"


@register.simple_tag(takes_context=True)
def nav_item(
    context: template.Context, route: str, label: str, symbol: str, subpages: str = ""
) -> SafeString:
    """A link of the navigation, marked as current on its own page and on `subpages`."""
    is_current = context["request"].resolver_match.url_name in (route, *subpages.split())
    return format_html(
        '<a href="{}" aria-current="{}">{}{}</a>',
        pages.address(route, context["member"]),
        "page" if is_current else "false",
        icon(symbol),
        label,
    )


@register.filter
def host_part(link: ShortLink) -> str:
    """A short link up to its code, without the scheme."""
    return bare(hosts.short_url((link.domain, "")))


@register.filter
def change_in(entry: AuditEntry) -> str:
    """What an entry of a link's history says after the link's own address.

    A note names no target, so that is taken from the entry's subject.
    """
    change = entry.note.partition(" ")[2]
    rest = change.removeprefix("Target: new").removeprefix("; ")
    if entry.subject and (entry.action == Action.ADD or rest != change):
        return "; ".join(filter(None, [f"Target: {entry.subject}", rest]))
    return change


@register.filter
def conditions(rule: Entry) -> str:
    """A rule's conditions in words. PostgreSQL does not keep the order of their keys."""
    stated = ((name, rule["if"][name]) for name in CONDITIONS if name in rule["if"])
    return ", and ".join(_condition(name, value) for name, value in stated)


def _condition(name: str, value: list[str] | str) -> str:
    if isinstance(value, str):
        return f"it is {name} {datetime.fromisoformat(value):%d %b %Y, %H:%M} UTC"
    words = [DEVICES[each] for each in value] if name == "device" else value
    return f"{name} is {' or '.join(words)}"
