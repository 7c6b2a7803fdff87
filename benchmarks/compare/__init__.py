"""Linkcard beside its baselines, in one run. Start it with scripts/benchmark."""
