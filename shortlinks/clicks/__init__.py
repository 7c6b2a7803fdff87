"""Counting clicks without ever making a redirect wait, and reading the counts."""
