"""Plain Python that builds the compiled parts, and runs them."""
