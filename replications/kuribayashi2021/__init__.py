"""Kuribayashi et al. (2021): whether a better language model predicts reading times better."""
