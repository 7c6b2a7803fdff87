from django.apps import AppConfig


class SettingsConfig(AppConfig):
    name = "settings"

    def ready(self) -> None:
        import settings.celery  # noqa: F401
