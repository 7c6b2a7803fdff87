"""Keeps the card table fresh and small: early refresh, search, sweeping and health."""
