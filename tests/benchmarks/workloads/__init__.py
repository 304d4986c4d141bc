"""Each module here has `workloads()`, and may have `qualities()` to compare over seeds and `CHECKS` of its own."""
