"""What beat sends, and how often. Every one of these tasks is safe to run twice."""

from typing import Any

SECONDS = {
    "refresh_wanted": 10,
    "purge_cdn": 5,
    "end_takedowns": 2,
    "sync_block_lists": 10,
    "sweep_cards": 120,
    "sweep_images": 120,
    "sweep_changes": 600,
    "sweep_health": 600,
    "sweep_moderation": 600,
    "sweep_events": 120,
    "sweep_links": 600,
    "sweep_workspace": 30,
    "adopt_link_images": 10,
}


def entries(*, heal_seconds: float, checks_links: bool = False) -> dict[str, dict[str, Any]]:
    by_settings = {"heal": heal_seconds} | ({"check_link_targets": 2} if checks_links else {})
    return {
        task: {"task": task, "schedule": seconds}
        for task, seconds in (SECONDS | by_settings).items()
    }
