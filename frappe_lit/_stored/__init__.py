"""Pickles of earlier releases: where their classes went, and how their contents are read now."""
