"""Specs, the driver, and a run's past."""
