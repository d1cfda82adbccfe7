"""Each file holds one `Model`, or a solver that it needs."""
