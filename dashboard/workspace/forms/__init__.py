"""The workspace's forms."""
