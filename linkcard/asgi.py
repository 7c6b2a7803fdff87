import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings.trusted")
django.setup()

from linkcard.asgi_app import application  # noqa: E402

__all__ = ["application"]
