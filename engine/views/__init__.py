"""Pictures of a run, as data."""
