"""Finds a request's route and caller before its body is read or it waits for a thread."""

import asyncio
from importlib import import_module
from typing import Any, cast

from cachetools import TTLCache
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.core.handlers.wsgi import WSGIRequest
from django.http import Http404
from django.urls import ResolverMatch, get_resolver
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from backends import shares
from backends.db import threads
from backends.outages import Unavailable
from backends.web import routes
from backends.web.problems import Problem
from backends.web.routes import Admission, RouteLimits
from moderation import change_feed
from moderation.accounts import keys
from moderation.accounts.authentication import KeyAuthentication

ANONYMOUS_BODY_BYTES = 64 * 1024  # Enough for a sign-in form.
ADMIN_LIMITS = RouteLimits(query_seconds=300)  # Takedowns and erasures scan whole tables.

# Only says whose share a request uses. Django checks the session itself on every request.
_session_owners: TTLCache[str, str] = TTLCache(10_000, ttl=60)


async def admit(environ: dict[str, Any], body_size: int | None) -> Admission:
    """Raises the refusal if the request has a body that no view would take from this caller."""
    request, has_body = WSGIRequest(environ), body_size != 0
    try:
        match = request.resolver_match = await _resolve(request.path_info)
    except Http404:  # Or a static file.
        if has_body:
            raise
        return Admission(shares.Claimant("anonymous", "other"))
    route = f"{request.method} {match.route}"
    anonymous = shares.Claimant(f"anonymous:{match.route}", route)
    with shares.on_behalf_of(anonymous):
        authenticators = _authenticators(match)
        if any(isinstance(each, KeyAuthentication) for each in authenticators):
            context = {"kwargs": match.kwargs}
            api_request = Request(request, authenticators=authenticators, parser_context=context)
            owner = await _key_owner(api_request, is_required=has_body)
        else:
            owner = await _session_owner(request, is_required=has_body)
    usual = ADMIN_LIMITS if match.app_name == "admin" else RouteLimits()
    limits = routes.limits_of(match.func) or usual
    if owner:
        return Admission(shares.Claimant(owner, route), limits)
    if ANONYMOUS_BODY_BYTES < (body_size or 0) <= limits.body_bytes:
        raise Problem(403, "Sign in before you send this much.")
    return Admission(anonymous, limits._replace(body_bytes=ANONYMOUS_BODY_BYTES))


async def _resolve(path: str) -> ResolverMatch:
    resolver = get_resolver()
    if "url_patterns" not in vars(resolver):  # Importing every view would block the event loop.
        await asyncio.to_thread(lambda: resolver.url_patterns)
    return resolver.resolve(path)


def _authenticators(match: ResolverMatch) -> list[BaseAuthentication]:
    """An API view's own ways to find its caller, so that a new way needs no change here."""
    on_class = getattr(getattr(match.func, "cls", None), "authentication_classes", ())
    kinds = getattr(match.func, "initkwargs", {}).get("authentication_classes", on_class)
    return [kind() for kind in kinds]


async def _key_owner(request: Request, *, is_required: bool) -> str:
    """The key's account. Only a required key is sought beyond the mirror, or refused."""
    caller = _known_caller(request) if change_feed.follower.has_started else None
    if caller is None and is_required:
        caller = await threads.query(lambda: cast("keys.Caller | None", request.auth))
    return shares.owner_of_account(caller.account.pk) if caller else ""


def _known_caller(request: Request) -> keys.Caller | None:
    for each in request.authenticators or ():
        if isinstance(each, KeyAuthentication) and (key := each.key_in(request)):
            return keys.known_caller(key)
    return None


async def _session_owner(request: WSGIRequest, *, is_required: bool) -> str:
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    if not session_key.isalnum():
        return ""
    if session_key not in _session_owners:
        session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
        try:
            if user_id := await threads.query(session.get, SESSION_KEY):
                _session_owners[session_key] = f"user:{user_id}"
        except Unavailable:
            if is_required:  # Otherwise the view may do without the database.
                raise
    return _session_owners.get(session_key, "")
