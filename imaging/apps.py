from django.apps import AppConfig
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db.models.signals import post_migrate
from django.utils.module_loading import import_string


class ImagingConfig(AppConfig):
    name = "imaging"
    verbose_name = "Images"

    def ready(self) -> None:
        from imaging import public_urls
        from imaging.models import IMAGE_INDEX, NAMING_INDEX
        from imaging.serving import image_cache
        from moderation import change_feed, targets

        change_feed.listen(image_cache.TOPIC, image_cache.forget)
        targets.register_translator(public_urls.source_at)
        for index in (IMAGE_INDEX, NAMING_INDEX):
            post_migrate.connect(index.ensure, sender=self)
        if settings.LINKCARD_PURGE_HOOK:
            _check_purge_hook()


def _check_purge_hook() -> None:
    requirement = "LINKCARD_PURGE_HOOK must name a function, such as mysite.cdn.purge"
    try:
        hook = import_string(settings.LINKCARD_PURGE_HOOK)
    except ImportError as error:
        raise ImproperlyConfigured(f"{requirement}: {error}.") from None
    if not callable(hook):
        raise ImproperlyConfigured(f"{requirement}.")
