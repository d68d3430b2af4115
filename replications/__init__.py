"""Replications of published papers.

Each paper has a folder with its corpus, its published values and the code that only this paper
needs. The package `analysis` does not import this package. It finds the corpora and the papers
through the entry points in pyproject.toml.
"""
