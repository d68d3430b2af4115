"""Levy (2011): surprisal, a parser with limited memory, and a reader with uncertain input."""
