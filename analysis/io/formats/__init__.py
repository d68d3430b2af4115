"""The formats that a table may come in. A new one is a module with a FORMAT, listed here."""

from analysis.io.formats import delimited, parquet, workbook

# The first whose signature fits reads the file. Text has none, so it comes last.
FORMATS = [parquet.FORMAT, workbook.FORMAT, delimited.FORMAT]
