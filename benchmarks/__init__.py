"""Benchmarks of speed, of agreement with other tools, and of statistical error rates."""
