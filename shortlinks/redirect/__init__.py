"""Answering a visit: finding the link, deciding what the visitor gets, and the responses."""
