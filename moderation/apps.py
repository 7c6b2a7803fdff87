from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ModerationConfig(AppConfig):
    name = "moderation"

    def ready(self) -> None:
        from backends.db import lookups
        from backends.process import background
        from fetcher.jobs import dispatch
        from moderation import change_feed, fetch_gate
        from moderation.accounts import support_group, usage

        lookups.register()
        background.register(change_feed.following)
        background.register(usage.flushing)
        dispatch.register_veto(fetch_gate.is_taken_down)
        post_migrate.connect(support_group.ensure, sender=self)
