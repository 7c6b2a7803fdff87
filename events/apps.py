from django.apps import AppConfig
from django.db.models.signals import post_delete, post_save


class EventsConfig(AppConfig):
    name = "events"

    def ready(self) -> None:
        from backends.process import background
        from events import decisions, erasing, refs, relay
        from events.webhooks import dispatch
        from moderation.models import Takedown
        from moderation.signals import takedowns_changed
        from previews import signals
        from previews.erasing import erased
        from previews.models import Override

        background.register(relay.thread.running)
        background.register(dispatch.thread.running)
        signals.message_named.connect(refs.follow)
        signals.publishing.connect(refs.note_publishing)
        signals.published.connect(refs.note_published)
        signals.erasure_started.connect(erasing.erase)
        erased.connect(erasing.finish)
        takedowns_changed.connect(decisions.note_takedowns)
        post_save.connect(decisions.note_takedown, Takedown)
        post_delete.connect(decisions.note_deleted_takedown, Takedown)
        post_save.connect(decisions.note_override, Override)
        post_delete.connect(decisions.note_override, Override)
