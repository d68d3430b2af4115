"""Cross-validated prediction of reading measures from the features of words."""
