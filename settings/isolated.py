"""Settings of fetch workers and the egress proxy: no database, cache, storage or secret key."""

import os

from settings import logs
from settings.common import *  # noqa: F403

SECRETS = (
    *("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "DATABASE_REPLICA_URL"),
    *("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "LINKCARD_STORAGE_OPTIONS"),
    *("LINKCARD_PURGE_URL", "LINKCARD_PURGE_TOKEN", "LINKCARD_BOT_KEY"),
)

INSTALLED_APPS = ["linkcard", "fetcher"]
LINKCARD_ISOLATED = True
LOGGING = logs.configuration(is_full_size=True)  # Also for the proxy, which has no broker URL.

LINKCARD_STRAY_SECRETS = [name for name in SECRETS if name in os.environ]
for _name in LINKCARD_STRAY_SECRETS:
    del os.environ[_name]  # So that child processes do not inherit them.
