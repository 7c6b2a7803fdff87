"""Webhooks. Events are signed here, and posted by an isolated worker, which never sees a secret."""
