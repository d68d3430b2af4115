"""Read the words to annotate from a file of running text, a CoNLL-U file or a table."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import squash
from analysis.core.log import Log
from analysis.core.schema import bare
from analysis.reading.cells import Cells, read_text
from analysis.reading.columns import KEYS, KNOWN, Mapped, find_columns, how_to_map
from analysis.reading.files import note_encoding, read_table
from analysis.reading.formats import table_suffixes
from analysis.text.predictors import (
    Material,
    in_reading_order,
    with_sentences_together,
)
from analysis.text.segmenting import attach_punctuation, number_words, words_of_text
from analysis.text.spelling import wrong_writing
from analysis.text.syntax import read_conllu

LARGEST_TEXT = 2 * 10**7
FIRST_CONLLU_TOKEN = re.compile(r"^1(\t[^\t\n]+){9}$", re.MULTILINE)


def read_material(
    path: Path,
    language: str,
    *,
    mapped: Mapped,
    factors: Sequence[str],
    encoding: str | None,
    segmented: bool | None,
    log: Log,
) -> Material:
    """Return the words in running text, a CoNLL-U file, or a table with a row per word."""
    mapped = {name: [name] for name in factors} | dict(mapped)
    suffix = path.suffix.lower()
    if suffix in (".txt", ".dat") or suffix not in table_suffixes():
        content = _read_content(path, encoding, log)
        if suffix == ".conllu" or FIRST_CONLLU_TOKEN.search(content[:10_000]):
            return Material(read_conllu(content))
        if not _starts_with_header(content, mapped):
            return Material(words_of_text(content, language, segmented, log))

    mapped_names = [name for names in mapped.values() for name in names]
    table = read_table(path, [*KNOWN, *mapped_names], log, encoding)
    return _from_table(Cells(table, str(path)), mapped, factors, log)


def as_seen(material: Material, language: str) -> pd.DataFrame:
    """Return the words with their punctuation attached, as readers see them.

    Each word keeps the index of its original row. Rows that hold only punctuation are left out.
    """
    fault = wrong_writing("".join(material.words["word"]), language)
    if fault:
        raise GazeError(fault)
    lines = []
    rows = []
    for _, text in material.words.groupby([*material.conditions, "text"], sort=False)["word"]:
        text = text[text != ""]
        if len(text):
            lines.append(attach_punctuation(list(text)))
            rows += list(text.index[text.map(bare) != ""]) or [text.index[0]]
    return number_words(lines, language).set_axis(rows)


def _read_content(path: Path, encoding: str | None, log: Log) -> str:
    if path.stat().st_size > LARGEST_TEXT:
        raise GazeError(
            f"{path} is above the limit of {LARGEST_TEXT / 1e6:g} MB for a text. "
            "Split it into smaller files."
        )
    content, read_as = read_text(path, encoding)
    note_encoding(path.name, "utf-8" if content.isascii() else read_as, encoding, log)
    return content


def _starts_with_header(content: str, mapped: Mapped) -> bool:
    """Return whether the text has a table's header. Data Viewer often saves tables as .txt."""
    names = {squash(name) for name in ["word", "IA_LABEL", *mapped.get("word", [])]}
    top = content[:100_000].splitlines()[:30]
    cells = [cell for line in top if "\t" in line for cell in line.split("\t")]
    return any(squash(cell) in names for cell in cells)


def _from_table(cells: Cells, mapped: Mapped, factors: Sequence[str], log: Log) -> Material:
    columns = find_columns(cells.source, cells.table, mapped)
    for name in ["word", *mapped]:
        if name not in columns:
            advice = how_to_map(name, list(cells.table), mapped)
            raise GazeError(f"{cells.source} has no column for {name}. {advice}")

    words = _typed_words(cells, columns, factors)
    keys = dict.fromkeys([*KEYS, *factors])
    conditions = [name for name in keys if name in words and name != "text"]

    # Positions may be numbered through the whole text, or start again in each sentence.
    counted_within = [*conditions, "text"]
    if "position" not in columns:
        words = with_sentences_together(words, counted_within)
    if "sentence" in words and words.duplicated([*counted_within, "position"]).any():
        counted_within.append("sentence")
    cells.refuse(
        columns.get("position", columns["word"])[0],
        words.duplicated([*counted_within, "position"]),
        "this place in the text occurs twice. Use --factor to name the column that distinguishes "
        "the versions of the text",
    )

    words = in_reading_order(words, counted_within)
    if "position" in columns:
        gaps = (words.groupby(counted_within)["position"].diff() > 1).sum()
        if gaps:
            log.note(
                f"Words on either side of a gap in the positions count as neighbours ({gaps})."
            )
    table = pd.DataFrame({name: cells.words(name) for name in cells.table})
    return Material(words, conditions, table)


def _typed_words(cells: Cells, columns: Mapped, factors: Sequence[str]) -> pd.DataFrame:
    """Return the columns that annotation needs.

    Without a text column, all words belong to one text. Without a position column, the words are in
    the order of the rows.
    """
    words = pd.DataFrame({"word": cells.words(columns["word"][0]).astype(str), "text": ""})
    for name in [*KEYS, *factors, "sentence", "pos"]:
        if name in columns:
            words[name] = cells.joined(columns[name]).astype(str).fillna("")
    if "head" in columns:
        heads = cells.numbers(columns["head"][0], least=0, whole=True, required=True)
        words["head"] = heads.astype(int)
    if "position" in columns:
        words["position"] = cells.numbers(columns["position"][0], required=True)
    else:
        words["position"] = words.index
    return words
