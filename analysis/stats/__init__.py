"""Statistics: long frames and column names in, tidy frames out."""
