import logging

from django.apps import AppConfig
from django.conf import settings

logger = logging.getLogger(__name__)


class SettingsConfig(AppConfig):
    name = "settings"

    def ready(self) -> None:
        from settings import celery  # noqa: F401

        if given := settings.LINKCARD_STRAY_SECRETS:
            logger.warning("An isolated process should not be given %s.", ", ".join(given))
