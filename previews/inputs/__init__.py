"""Reads links and pages out of messages and files."""
