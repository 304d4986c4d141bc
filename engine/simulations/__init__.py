"""Algorithms without a problem. Every module here is discovered by the catalogue."""
