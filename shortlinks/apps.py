from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ShortlinksConfig(AppConfig):
    name = "shortlinks"
    verbose_name = "Short links"

    def ready(self) -> None:
        from backends.process import background
        from events import presenting
        from imaging import saving
        from moderation import change_feed
        from moderation.desk import coverage
        from previews import aliases
        from previews.erasing import counting, erased
        from previews.signals import redirected
        from shortlinks import erasing, links
        from shortlinks.api import link_events
        from shortlinks.cards import alias, owner_image, redirects
        from shortlinks.cards.coverage import links_within
        from shortlinks.clicks import buffer
        from shortlinks.models import search
        from shortlinks.redirect import cached_link, lookup, replica

        background.register(buffer.flushing)
        background.register(replica.watching)
        change_feed.listen(cached_link.TOPIC, lookup.note_changes)
        change_feed.listen(cached_link.ADDED_TOPIC, cached_link.doubt_unknown_codes)
        aliases.register(alias.ShortLinkAliases())
        post_migrate.connect(search.INDEX.ensure, sender=self)
        coverage.register(links_within)
        counting.connect(erasing.count)
        erased.connect(erasing.erase)
        links.changed.connect(link_events.note_change)
        links.changed.connect(redirects.index)
        redirected.connect(redirects.note_card)
        presenting.register_short_links(link_events.present)
        saving.settled.connect(owner_image.adopt_settled_image)
