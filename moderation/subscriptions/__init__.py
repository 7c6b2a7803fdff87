"""Subscribed block lists: reading and syncing them, their compact form, and exemptions."""
