from django.apps import AppConfig


class ShortlinksConfig(AppConfig):
    name = "shortlinks"
    verbose_name = "Short links"

    def ready(self) -> None:
        from backends.process import background
        from imaging import saving
        from moderation import change_feed
        from previews import aliases
        from previews.erasing import counting, erased
        from shortlinks import erasing, own_cards, previewing
        from shortlinks.clicks import buffer
        from shortlinks.redirect import lookup, replica, routes

        background.register(buffer.flushing)
        background.register(replica.watching)
        change_feed.listen(routes.TOPIC, lookup.note_changes)
        change_feed.listen(routes.ADDED_TOPIC, routes.doubt_unknown_codes)
        aliases.register(previewing.ShortLinkAliases())
        counting.connect(erasing.count)
        erased.connect(erasing.erase)
        saving.settled.connect(own_cards.adopt_settled_image)
