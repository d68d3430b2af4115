"""Predict reading measures from the features of words, and cross-validate the predictions."""
