"""A paper's published values and claims beside ours."""
