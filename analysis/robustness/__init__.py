"""Stricter tests of a difference between groups of word means."""
