"""Shared-state primitives, each with a Redis and an in-process implementation."""

from backends import moved

moved.install()
