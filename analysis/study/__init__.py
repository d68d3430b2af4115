"""Read a study file, and use the other packages to load and annotate the study's data."""
