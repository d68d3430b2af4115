"""Notebooks -> a folder of reports."""
