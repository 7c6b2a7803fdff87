"""Reads the environment and wires the packages into processes."""

from backends import moved

moved.install()
