from django.apps import AppConfig


class PreviewsConfig(AppConfig):
    name = "previews"

    def ready(self) -> None:
        from backends.process import background
        from imaging import namings, saving
        from moderation import changes
        from previews import demand, entries, health, pictures

        background.register(demand.reporting)
        changes.listen(entries.TOPIC, entries.forget)
        changes.listen(entries.TOPIC, namings.forget_known_icons)  # An erasure takes icons too.
        saving.settled.connect(pictures.resume_cards)
        background.register(health.flushing)
        changes.listen(health.TOPIC, health.forget)
