"""Answering a visit: the process, then the cache, then the nearest table."""
