"""Notebooks -> a folder of reports."""

import sys

# nbformat imports jsonschema, which then spends seconds on compiling a grammar of web addresses if
# rfc3987_syntax is installed. Notebooks do not need that check, so the package is hidden meanwhile.
if "rfc3987_syntax" not in sys.modules:
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    import nbformat  # noqa: F401

    del sys.modules["rfc3987_syntax"]
