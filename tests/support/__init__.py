"""What the tests, the benchmarks and the picture maker share."""
