"""Eye movements in reading: data frames in, tidy data frames out."""
