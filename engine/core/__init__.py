"""What every algorithm stands on: kernels, state, randomness, parameters and the base classes."""
