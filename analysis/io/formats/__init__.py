"""The formats that a table may come in. A new one is a module with a FORMAT, listed here."""

from analysis.io.formats import delimited, parquet, r_data, workbook

# The first whose signature fits reads the file. Text has none, so it comes last.
FORMATS = [parquet.FORMAT, workbook.FORMAT, r_data.FORMAT, delimited.FORMAT]
