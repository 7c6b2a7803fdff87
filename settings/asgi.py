import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings.trusted")
django.setup()

from settings.front import application  # noqa: E402

__all__ = ["application"]
