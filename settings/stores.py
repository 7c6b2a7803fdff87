"""The database and the image storage, from the environment."""

from pathlib import Path
from typing import Any

import environ

from settings import environment as env

Config = dict[str, Any]

# Threads are few and long-lived, so each keeps its connection.
PERSISTENT = {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def sqlite(folder: Path) -> Config:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "linkcard.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
        },
        **PERSISTENT,
    }


def postgresql(name: str) -> Config:
    address = env.text(name)
    if not address.startswith(("postgres://", "postgresql://")):
        env.refuse(name, "must be a URL that starts with postgres://")
    try:
        config: Config = environ.Env.db_url_config(address)
    except ValueError:
        env.refuse(name, "cannot be parsed; special characters in a password need %-escapes")
    options = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "keepalives_idle": 30}
    options["prepare_threshold"] = 2  # Applies to backends.db.single_row; the ORM never prepares.
    return config | PERSISTENT | {"OPTIONS": options | config.get("OPTIONS", {})}


def image_storage(folder: Path) -> Config:
    if backend := env.text("LINKCARD_STORAGE_BACKEND"):
        try:
            return {
                "BACKEND": backend,
                "OPTIONS": environ.Env().json("LINKCARD_STORAGE_OPTIONS", {}),
            }
        except ValueError:
            env.refuse("LINKCARD_STORAGE_OPTIONS", "must be a JSON object")
    if bucket := env.text("AWS_STORAGE_BUCKET_NAME"):
        return {"BACKEND": "imaging.storage.bucket.BucketStorage", "OPTIONS": _s3(bucket)}
    return {"BACKEND": "imaging.storage.folder.FolderStorage", "OPTIONS": {"location": folder}}


def _s3(bucket: str) -> Config:
    from boto3.s3.transfer import TransferConfig  # Slow to import, and seldom needed.
    from botocore.config import Config as ClientConfig

    endpoint = env.url("AWS_S3_ENDPOINT_URL", "http", "https") or None
    return {
        "bucket_name": bucket,
        "endpoint_url": endpoint,
        "region_name": env.text("AWS_S3_REGION_NAME") or None,
        "transfer_config": TransferConfig(use_threads=False),
        "client_config": ClientConfig(
            connect_timeout=1,
            read_timeout=2,
            retries={"total_max_attempts": 2, "mode": "standard"},
            s3={"addressing_style": "path" if endpoint else "auto"},
            # Most servers other than Amazon's refuse the newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        ),
    }
