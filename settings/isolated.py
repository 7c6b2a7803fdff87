"""Settings of fetch workers and the egress proxy: no database, cache, storage or secret key."""

import os
import sys

from settings.common import *  # noqa: F403

SECRETS = ("DATABASE_URL", "REDIS_URL", "SECRET_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")

INSTALLED_APPS = ["settings", "fetcher"]
LINKCARD_ISOLATED = True

if _given := [name for name in SECRETS if name in os.environ]:
    sys.stderr.write(f"Warning: an isolated process should not be given {', '.join(_given)}.\n")
    for _name in _given:
        del os.environ[_name]  # At least its children do not inherit them.
