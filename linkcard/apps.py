import logging

from django.apps import AppConfig
from django.conf import settings

logger = logging.getLogger("settings.apps")  # Its released name.


class LinkcardConfig(AppConfig):
    name = "linkcard"

    def ready(self) -> None:
        from linkcard import celery  # noqa: F401

        if given := settings.LINKCARD_STRAY_SECRETS:
            logger.warning("An isolated process should not be given %s.", ", ".join(given))
