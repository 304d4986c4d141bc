"""What a user waits for."""

PARTS = {}
