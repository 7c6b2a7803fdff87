"""Serving a stored image without the database: its cache entry, its headers and the fast path."""
