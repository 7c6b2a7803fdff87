from django.apps import AppConfig


class PreviewsConfig(AppConfig):
    name = "previews"

    def ready(self) -> None:
        from backends.process import background
        from imaging import references, saving
        from moderation import change_feed
        from previews import demand, entries, health, pictures

        background.register(demand.reporting)
        change_feed.listen(entries.TOPIC, entries.forget)
        change_feed.listen(
            entries.TOPIC, references.forget_known_icons
        )  # An erasure takes icons too.
        saving.settled.connect(pictures.resume_cards)
        background.register(health.flushing)
        change_feed.listen(health.TOPIC, health.forget)
