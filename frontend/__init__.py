"""Dash pages and controls, generated from the catalogue."""
