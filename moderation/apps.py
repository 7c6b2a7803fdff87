from django.apps import AppConfig


class ModerationConfig(AppConfig):
    name = "moderation"

    def ready(self) -> None:
        from backends import background
        from fetcher import dispatch
        from moderation import changes, clearance

        background.register(changes.following)
        dispatch.register_veto(clearance.is_taken_down)
