"""A folder for each paper, with its corpus, its published values and the code that only it needs.

The package `analysis` does not import this package. It finds the corpora and the papers through the
entry points in pyproject.toml.
"""
