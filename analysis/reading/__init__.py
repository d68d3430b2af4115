"""Files -> the readings table and the words table."""
