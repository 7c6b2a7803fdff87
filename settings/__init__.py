"""Reads the environment and wires the packages into processes."""
