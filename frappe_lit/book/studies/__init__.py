"""The Cov-Boost comparison and the benchmark."""
