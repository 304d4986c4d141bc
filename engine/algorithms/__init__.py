"""Optimisers, one to a file. Every module here is discovered by the catalogue."""
