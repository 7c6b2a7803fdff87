"""The routes of the feed and the webhooks."""
