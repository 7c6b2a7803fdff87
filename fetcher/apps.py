from django.apps import AppConfig
from django.conf import settings

from fetcher import sites


class FetcherConfig(AppConfig):
    name = "fetcher"

    def ready(self) -> None:
        try:
            sites.current()
        except (OSError, ValueError) as error:  # Found now, and not by the first link.
            cause = f"LINKCARD_SITES_FILE, {settings.LINKCARD_SITES_FILE}: {error}"
            raise SystemExit(f"Linkcard cannot start. {cause}") from None
