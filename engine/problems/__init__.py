"""Objectives. Every module here is discovered by the catalogue."""
