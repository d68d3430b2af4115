"""A CSV, TSV, Excel or Parquet file as people save it -> its cells, as text."""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, CellError

from analysis.errors import GazeError

LARGEST_INPUT = 2 * 10**9
LARGEST_WORKBOOK = 10**8
SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".parquet")
SEPARATORS = "\t,;|"
ROWS_ABOVE_HEADER = 30

Wanted = Callable[[str], bool]


def table_files(paths: Iterable[Path]) -> list[Path]:
    """The files, with each folder replaced by the tables in it. Too much input is refused before any is read."""
    files: list[Path] = []
    for path in paths:
        inside = [file for file in sorted(path.glob("[!.~]*")) if file.suffix.lower() in SUFFIXES]
        if not (inside or path.is_file()):
            raise GazeError(
                f"{path} holds no tables." if path.is_dir() else f"{path} does not exist."
            )
        files += inside or [path]
    seen: dict[Path, Path] = {}
    for file in files:
        if seen.setdefault(file.resolve(), file) is not file:
            raise GazeError(f"{file} is given twice.")
    if (size := sum(file.stat().st_size for file in files)) > LARGEST_INPUT:
        raise GazeError(
            f"The input is {size / 1e9:.1f} GB, and the limit is {LARGEST_INPUT / 1e9:g} GB. Export fewer columns."
        )
    return files


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str]:
    """The file's text, and the encoding in which it was read."""
    content = path.read_bytes()
    encoding = (
        encoding
        or chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)["encoding"]
    )
    try:
        return content.decode(encoding or "utf-8").removeprefix("\ufeff"), encoding or "utf-8"
    except (UnicodeError, LookupError) as error:
        raise GazeError(
            f"{path} cannot be read as {encoding or 'text'}. Name its encoding."
        ) from error


def read_table(
    path: Path, known: Collection[str], wanted: Wanted = lambda _: True, encoding: str | None = None
) -> pd.DataFrame:
    """The wanted columns as categories of trimmed text, indexed by row number, without empty rows.

    The header is the row near the top with the most `known` names. `attrs` holds the `separator` and `encoding`.
    """
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        table = _read_parquet(path, wanted)
    elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        table = _read_workbook(path, known, wanted)
    else:
        text, encoding = read_text(path, encoding)
        table = _read_delimited(path, text, known, wanted)
        table.attrs["encoding"] = "utf-8" if text.isascii() else encoding
    if len(repeated := table.columns[table.columns.duplicated()]):
        raise GazeError(f"{path} has two columns called {repeated[0]!r}.")
    for name in table:
        table[name] = recode(
            table[name], lambda cell: unicodedata.normalize("NFC", cell.strip().strip("\0"))
        )
    table = table[(table != "").any(axis="columns")]
    if table.empty:
        raise GazeError(f"{path} has no rows of data.")
    return table


def recode(column: pd.Series, change: Callable[[Any], Any]) -> pd.Series:
    """Apply a function once to each different value of a column without gaps, and return categories."""
    column = column.astype("category")
    codes, values = pd.factorize(
        pd.Series([change(value) for value in column.cat.categories.tolist()]), sort=True
    )
    return pd.Series(
        pd.Categorical.from_codes(codes[column.cat.codes], values), column.index, name=column.name
    )


def squash(name: str) -> str:
    """A column's name without what people change in it: case, spaces and underscores."""
    return re.sub(r"[\W_]", "", name.casefold())


def _header_rank(cells: Sequence[str], known: Collection[str]) -> tuple[int, int]:
    names = {squash(name) for name in known}
    return len({squash(cell) for cell in cells} & names), sum(bool(cell.strip()) for cell in cells)


def _read_delimited(path: Path, text: str, known: Collection[str], wanted: Wanted) -> pd.DataFrame:
    top = re.split(r"\r\n?|\n", text[:120_000], maxsplit=ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]
    headers = {
        (number, separator): next(
            csv.reader([line], delimiter=separator, skipinitialspace=True), []
        )
        for number, line in enumerate(top)
        for separator in SEPARATORS
    }
    above, separator = max(headers, key=lambda place: _header_rank(headers[place], known))
    names = [name.strip() for name in headers[above, separator]]
    if not any(names):
        raise GazeError(f"{path} is empty.")
    if f"{separator} " in top[above]:
        text = text.replace(f'{separator} "', f'{separator}"')
    blank, ragged = [], []

    def on_ragged_row(row: Any) -> str:
        is_blank = not row.text.strip(f" {SEPARATORS}")
        blank.append(row.number) if is_blank else ragged.append(row)
        return "skip" if is_blank else "error"

    places = [str(place) for place in range(len(names))]
    chosen = [place for place, name in zip(places, names, strict=True) if name and wanted(name)]
    # Data Viewer writes a word like "Hello as it stands, so between tabs a quotation mark opens no field.
    quote = False if separator == "\t" else '"'
    try:
        cells = pyarrow.csv.read_csv(
            BytesIO(text.encode()),
            pyarrow.csv.ReadOptions(
                column_names=places, skip_rows=above + 1, use_threads=False, block_size=1 << 23
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                quote_char=quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=on_ragged_row,
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=chosen,
                column_types=dict.fromkeys(places, pa.dictionary(pa.int32(), pa.string())),
            ),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise GazeError(f"{path} has no rows of data that can be read.") from error
        raise GazeError(
            f"{path}, row {ragged[0].number}, has {ragged[0].actual_columns} cells, but the header in row "
            f"{above + 1} has {len(names)}: {ragged[0].text[:80]!r}"
        ) from error
    table = cells.to_pandas()
    if not quote:
        table = table.assign(
            **{place: _unquoted(table[place], '"' in top[above]) for place in table}
        )
    table.columns = [names[int(place)] for place in table]
    table.index = (
        np.delete(np.arange(len(table) + len(blank)), np.array(blank, int) - above - 2) + above + 2
    )
    table.attrs["separator"] = separator
    return table


def _unquoted(column: pd.Series, header_is_quoted: bool) -> pd.Series:
    """Take off quotation marks that the saving program put on, and leave those that belong to the words."""
    values = [
        value.strip() for value in column.cat.categories.tolist() if value.strip() not in ("", ".")
    ]
    quoted = [value for value in values if '"' in value]
    if not quoted or not all(re.fullmatch(r'"([^"]|"")*"|"""', value) for value in quoted):
        return column
    if (
        header_is_quoted
        or len(quoted) == len(values)
        or all(re.search('[,;"]', value[1:-1]) for value in quoted)
    ):
        return recode(
            column, lambda value: value.strip()[1:-1].replace('""', '"') if '"' in value else value
        )
    return column


def _read_workbook(path: Path, known: Collection[str], wanted: Wanted) -> pd.DataFrame:
    if path.stat().st_size > LARGEST_WORKBOOK:
        raise GazeError(
            f"{path} is above the limit of {LARGEST_WORKBOOK / 1e6:g} MB for workbooks. Save it as CSV."
        )
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets: dict[str, Any] = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True
            )
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise GazeError(f"{path} is not a workbook that can be read: {error}") from error
    ranks = {
        (name, number): _header_rank([str(cell) for cell in row], known)
        for name, rows in sheets.items()
        for number, row in enumerate(rows[:ROWS_ABOVE_HEADER])
    }
    if not ranks:
        raise GazeError(f"{path} is empty.")
    sheet, above = max(ranks, key=lambda place: ranks[place])
    if others := [
        name
        for (name, _), rank in ranks.items()
        if name != sheet and rank[0] == ranks[sheet, above][0] > 1
    ]:
        raise GazeError(
            f"{path} has data on the sheets {sheet!r} and {others[0]!r}. Save each as a file of its own."
        )
    header, *rows = ([_as_text(cell) for cell in row] for row in sheets[sheet][above:])
    table = pd.DataFrame(
        rows, np.arange(len(rows)) + above + 2, [name.strip() for name in header], dtype=str
    )
    return table.loc[:, [bool(name) and wanted(name) for name in table]]


def _read_parquet(path: Path, wanted: Wanted) -> pd.DataFrame:
    try:
        names = [
            name
            for name in pyarrow.parquet.read_schema(path).names
            if wanted(name) and name[:2] != "__"
        ]
        cells = pyarrow.parquet.read_table(path, columns=names)
    except (pa.ArrowException, OSError) as error:
        raise GazeError(f"{path} is not a Parquet file that can be read: {error}") from error

    def as_text(column: Any) -> Any:
        if pa.types.is_nested(column.type):
            return pd.Series([_as_text(cell) for cell in column.to_pylist()])
        return column.cast(pa.string()).fill_null("").dictionary_encode().to_pandas()

    return pd.DataFrame({name: as_text(cells[name]) for name in names}).set_axis(
        np.arange(len(cells)) + 1
    )


def _as_text(cell: Any) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return (
        ""
        if cell is None
        else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    )
