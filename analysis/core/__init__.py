"""The statistics, column names, errors and log that the rest of the package builds on.

The statistics include word means, linear and mixed models, Tukey tests and polynomial fits. They
take and return data frames. These modules import no other part of the package, and they do not read
or write files.
"""
