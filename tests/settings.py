"""The embedded size in a throw-away folder, whatever the developer's environment says."""

import atexit
import os
import shutil
import tempfile

OUR_VARIABLES = ("LINKCARD_", "CELERY_", "DATABASE_", "REDIS_URL", "SECRET_KEY", "AWS_")

for _name in [name for name in os.environ if name.startswith(OUR_VARIABLES)]:
    del os.environ[_name]
_folder = os.environ["LINKCARD_DATA_DIR"] = tempfile.mkdtemp(prefix="linkcard-tests-")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

from settings import trusted  # noqa: E402
from settings.trusted import *  # noqa: E402, F403

# A file, because workers' threads have connections of their own.
trusted.DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
LINKCARD_DECODERS = 2
