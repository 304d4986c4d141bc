"""Kinds of genome."""
