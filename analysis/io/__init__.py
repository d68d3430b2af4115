"""Files -> typed rows."""
