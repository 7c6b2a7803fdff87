"""Turns the bytes of a page into plain values. Pure: no network, settings or database."""
