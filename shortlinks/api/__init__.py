"""The short-link routes."""
