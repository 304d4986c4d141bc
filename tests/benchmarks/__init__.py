"""`make bench`: rates beside the peers', then what a user waits for."""
