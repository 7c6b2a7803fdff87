"""The database, the image storage, both Redis servers, and who works on the broker's queues."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from django import db
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from backends import redis_clients, schema
from backends.outages import Unavailable
from settings import environment as env
from settings import pulse
from settings.doctor.examination import Fault, Risk, cause

COMMANDS = {
    "fetch": "worker fetch",
    "store": "worker store",
    "beat": "beat",
    "headless": "worker fetch --queues headless",
}


def database() -> str:
    try:
        is_behind = schema.is_behind()
    except db.Error as error:
        where = "LINKCARD_DATA_DIR" if settings.LINKCARD_EMBEDDED else "the server and DATABASE_URL"
        raise Fault(f"{cause(error)}. Check {where}.") from None
    if is_behind and not settings.LINKCARD_AUTO_MIGRATE:
        raise Fault("Migrations are missing. Run `linkcard migrate`.")
    state = "The next start migrates it." if is_behind else "Its tables are up to date."
    return f"{db.connection.display_name} answers. {state}"


def storage() -> str:
    data = secrets.token_hex(8)
    try:
        name = default_storage.save(f"doctor-{data}", ContentFile(data.encode()))
        try:
            with default_storage.open(name) as file:
                is_intact = file.read() == data.encode()
        finally:
            default_storage.delete(name)
    except Exception as error:  # Each backend has errors of its own.
        raise Fault(f"{cause(error)}. Check the bucket and AWS_*, or the folder's owner.") from None
    if not is_intact or default_storage.exists(name):
        raise Fault("A test file came back changed, or could not be deleted.")
    is_folder = "location" in settings.STORAGES["default"]["OPTIONS"]
    if is_folder and not settings.LINKCARD_EMBEDDED and not env.text("LINKCARD_STORAGE_BACKEND"):
        raise Risk("Images are in a folder, which web and store processes must all share.")
    return "A test file was written, read and deleted."


def cache() -> str:
    info = _info("REDIS_URL")
    if not (info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys")):
        raise Risk("It can fill up. Set maxmemory, and maxmemory-policy to allkeys-lru.")
    return "It answers, and evicts when it is full."


def broker() -> str:
    info = _info("CELERY_BROKER_URL")
    if _is_the_cache(info):
        raise Fault("It is also the cache, which fetch workers must not reach. Run a second Redis.")
    if info.get("maxmemory_policy", "noeviction") != "noeviction":
        raise Fault("It may evict tasks. Set maxmemory-policy to noeviction.")
    if not info.get("aof_enabled"):
        raise Risk("A restart empties it, and fetches are made again. Set appendonly to yes.")
    return "It answers, never evicts, and keeps its tasks on disk."


def broker_answers() -> str:
    if settings.LINKCARD_EMBEDDED:
        raise Fault("Set CELERY_BROKER_URL. Without it there are no fetch workers.")
    with _redis("CELERY_BROKER_URL") as client:
        client.ping()
    return "It answers."


def workers() -> str:
    try:
        alive = pulse.of_others()
    except Unavailable:
        raise Fault("Without the broker they cannot work. Mend that first.") from None
    if missing := [f"`linkcard {COMMANDS[name]}`" for name in alive if not alive[name]]:
        raise Fault(f"Not at work. Start {' and '.join(missing)}.")
    return f"At work: {', '.join(alive)}."


def _is_the_cache(info: dict[str, Any]) -> bool:
    try:
        return "run_id" in info and info["run_id"] == _info("REDIS_URL").get("run_id")
    except (Fault, Risk):  # The cache's own check says so.
        return False


def _info(setting: str) -> dict[str, Any]:
    with _redis(setting) as client:
        client.ping()
        try:
            return client.info()
        except redis.ResponseError:
            raise Risk("It answers, but refuses INFO. Check its eviction policy.") from None


@contextmanager
def _redis(setting: str) -> Iterator[redis.Redis]:
    try:
        with redis_clients.connect(getattr(settings, setting), 3) as client:
            yield client
    except redis_clients.ERRORS as error:
        raise Fault(f"{cause(error)}. Check the server and {setting}.") from None
