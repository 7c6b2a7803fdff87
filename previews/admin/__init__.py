"""The admin of cards, overrides and domain health."""

from previews.admin import cards, health, overrides  # noqa: F401
