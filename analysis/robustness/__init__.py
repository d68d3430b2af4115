"""Check whether a group difference in word means survives stricter tests and other models."""
