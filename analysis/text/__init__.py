"""Compute predictors for words from word lists, parsers, grammars and language models."""
