from django.apps import AppConfig
from django.db.models.signals import post_migrate


class PreviewsConfig(AppConfig):
    name = "previews"

    def ready(self) -> None:
        from backends.process import background
        from imaging import references, saving
        from moderation import change_feed
        from moderation.desk import coverage
        from previews import card_cache, overrides
        from previews.models import CARD_INDEX
        from previews.pipeline import choose_image
        from previews.upkeep import coverage as stored
        from previews.upkeep import domain_health, early_refresh

        coverage.register(stored.cards_within)
        coverage.register(stored.images_within)
        coverage.register_cards(stored.StoredCards())
        post_migrate.connect(CARD_INDEX.ensure, sender=self)
        background.register(early_refresh.reporting)
        change_feed.listen(card_cache.TOPIC, card_cache.forget)
        change_feed.listen(
            card_cache.TOPIC, references.forget_known_icons
        )  # An erasure takes icons too.
        saving.settled.connect(choose_image.resume_cards)
        saving.settled.connect(overrides.adopt_settled_image)
        background.register(domain_health.flushing)
        change_feed.listen(domain_health.TOPIC, domain_health.forget)
