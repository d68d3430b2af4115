"""The study file, and the code that joins the other packages to load and annotate its data."""
