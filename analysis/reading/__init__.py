"""Fixations -> measures -> cleaning -> regions -> word means."""
