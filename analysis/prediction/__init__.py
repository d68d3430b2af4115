"""Cross-validated prediction of reading measures."""
