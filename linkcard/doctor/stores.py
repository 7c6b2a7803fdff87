"""Checks of the database, the image storage, both Redis servers and the workers."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import redis
from django import db
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from backends import redis_clients
from backends.db import errors, migrate
from backends.outages import Unavailable
from fetcher.jobs import dispatch
from imaging.storage import is_forbidden, is_out_of_space
from linkcard import heartbeat
from linkcard.doctor.runner import Fault, Risk, cause
from settings import environment as env

COMMANDS = heartbeat.COMMANDS
MAKE_ROOM = "Free some space or add more. The service then recovers by itself."


def database() -> str:
    from shortlinks.models import search  # An isolated worker's doctor has no models.

    no_room = Fault(f"{errors.disk.message} {MAKE_ROOM}")
    try:
        is_behind = migrate.is_behind()
    except db.Error as error:
        if errors.is_disk_full(error):
            raise no_room from None
        where = "LINKCARD_DATA_DIR" if settings.LINKCARD_EMBEDDED else "the server and DATABASE_URL"
        raise Fault(f"{cause(error)}. Check {where}.") from None
    if not errors.disk.has_room():
        raise no_room
    if is_behind and not settings.LINKCARD_AUTO_MIGRATE:
        raise Fault("Migrations are missing. Run `linkcard migrate`.")
    if not (is_behind or search.INDEX.exists()):
        needs = "SQLite 3.34" if settings.LINKCARD_EMBEDDED else "the extension pg_trgm"
        raise Risk(f"Link search has no index, which needs {needs}. Run `linkcard migrate`.")
    state = "The next start migrates it." if is_behind else "Its tables are up to date."
    return f"{db.connection.display_name} answers. {state}"


def storage() -> str:
    data = secrets.token_hex(8)
    with _storage_needs("s3:PutObject"):
        name = default_storage.save(f"doctor-{data}", ContentFile(data.encode()))
    try:
        with _storage_needs("s3:GetObject"), default_storage.open(name) as file:
            is_intact = file.read() == data.encode()
    finally:
        with _storage_needs("s3:DeleteObject"):
            default_storage.delete(name)
    if not is_intact or _still_exists(name):
        raise Fault("A test file came back changed, or could not be deleted.")
    is_folder = "location" in settings.STORAGES["default"]["OPTIONS"]
    if is_folder and not settings.LINKCARD_EMBEDDED and not env.text("LINKCARD_STORAGE_BACKEND"):
        raise Risk("Images are in a folder, which web and store processes must all share.")
    return "A test file was written, read and deleted."


def cache() -> str:
    info = _info("REDIS_URL")
    _require_verified("REDIS_URL")
    if not (info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys")):
        raise Risk("It can fill up. Set maxmemory, and maxmemory-policy to allkeys-lru.")
    return "It answers, and evicts when it is full."


def broker() -> str:
    _reach_broker()
    info = _info("CELERY_BROKER_URL")
    if _is_the_cache(info):
        raise Fault("It is also the cache, which fetch workers must not reach. Run a second Redis.")
    if info.get("maxmemory_policy", "noeviction") != "noeviction":
        raise Fault("It may evict tasks. Set maxmemory-policy to noeviction.")
    _require_verified("CELERY_BROKER_URL")
    if not info.get("aof_enabled"):
        raise Risk("A restart empties it, and fetches are made again. Set appendonly to yes.")
    return "It answers, never evicts, and keeps its tasks on disk."


def broker_answers() -> str:
    if settings.LINKCARD_EMBEDDED:
        raise Fault("Set CELERY_BROKER_URL. Without it there are no fetch workers.")
    _reach_broker()
    _require_verified("CELERY_BROKER_URL")
    return "It answers."


def workers() -> str:
    try:
        alive = heartbeat.of_others()
    except Unavailable:
        raise Fault("Without the broker they cannot work. Mend that first.") from None
    if advice := heartbeat.advice(alive):
        raise Fault(advice)
    return f"At work: {', '.join(alive)}."


@contextmanager
def _storage_needs(permission: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each backend has errors of its own.
        if is_out_of_space(error):
            raise Fault(f"The disk of the image storage is full. {MAKE_ROOM}") from None
        if is_forbidden(error):
            raise Fault(f"{cause(error)}. Check the keys, and grant {permission}.") from None
        raise Fault(f"{cause(error)}. Check the bucket and AWS_*, or the folder's owner.") from None


def _still_exists(deleted: str) -> bool:
    try:
        return default_storage.exists(deleted)
    except Exception as error:
        if is_forbidden(error):
            raise Risk("A missing file gets 403. Grant s3:ListBucket on the bucket.") from None
        raise


def _reach_broker() -> None:
    """Check that the broker answers our own client, and that Celery can send a task."""
    with _redis("CELERY_BROKER_URL") as client:
        client.ping()
    try:
        dispatch.probe()
    except ImportError as error:
        raise Fault(f"Tasks cannot be sent: {cause(error)}. Install the requirements.") from None
    except Exception as error:
        raise Fault(f"Tasks cannot be sent: {cause(error)}.") from None


def _require_verified(setting: str) -> None:
    if "ssl_cert_reqs=none" in getattr(settings, setting):
        raise Risk(f"Its certificate is not checked. Remove ssl_cert_reqs from {setting}.")


def _is_the_cache(info: dict[str, Any]) -> bool:
    try:
        return "run_id" in info and info["run_id"] == _info("REDIS_URL").get("run_id")
    except (Fault, Risk):  # The cache's own check reports it.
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
    url = getattr(settings, setting)
    if redis_clients.is_cluster(url):
        raise Fault(f"{setting} {redis_clients.NO_CLUSTER}")
    try:
        with redis_clients.connect(url, 3) as client:
            yield client
    except redis_clients.ERRORS as error:
        also = " and LINKCARD_REDIS_CA_BUNDLE" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
        raise Fault(f"{cause(error)}. Check the server and {setting}{also}.") from None
