"""Run a study's notebooks and turn them into a folder of reports."""

import sys

# nbformat imports jsonschema. If rfc3987_syntax is installed, jsonschema then spends seconds
# compiling a grammar for checking web addresses. Notebooks do not need that check, so
# rfc3987_syntax is hidden during the import.
if "rfc3987_syntax" not in sys.modules:
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    import nbformat  # noqa: F401

    del sys.modules["rfc3987_syntax"]
