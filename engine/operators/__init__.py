"""Selection, crossover, mutation and the other exchangeable parts of an algorithm."""
