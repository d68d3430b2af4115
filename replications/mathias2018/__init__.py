"""Mathias et al. (2018) and Chen et al. (2015): predicting a reader's rating of a text."""
