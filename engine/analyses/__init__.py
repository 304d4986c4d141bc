"""Calculations about populations. Nothing here feeds a run's state."""
