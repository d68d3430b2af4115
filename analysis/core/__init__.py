"""Normalization, linear and mixed models, Tukey tests and polynomial fits.

These modules take and return data frames. They import no other part of the package, and they do
not read or write files.
"""
