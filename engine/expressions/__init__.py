"""Formulas as programs: reading them, running them over batches, and writing them out again."""
