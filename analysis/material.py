"""A file of text, CoNLL-U or words -> the same words with their predictors."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.corpus.cells import Cells
from analysis.corpus.columns import KEYS, KNOWN, Mapped, find_columns, how_to_map
from analysis.corpus.tables import SUFFIXES, read_table, read_text, squash
from analysis.corpus.text import CHINESE
from analysis.corpus.treebank import read_conllu
from analysis.errors import GazeError
from analysis.features.annotation import annotate, passages
from analysis.features.embeddings import word_embeddings
from analysis.features.script import wrong_writing
from analysis.features.segmenting import attach_punctuation, number_words, words_of_text
from analysis.settings import Annotate

LARGEST_TEXT = 2 * 10**7


def annotate_file(
    path: Path,
    language: str,
    settings: Annotate,
    mapped: Mapped,
    factors: Sequence[str] = (),
    encoding: str | None = None,
    embeddings: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """A table keeps its rows and columns; where it has one of our predictors, its own becomes `NAME_given`."""
    given: pd.DataFrame | None = None
    conditions: list[str] = []
    notes: list[str] = []
    if path.suffix.lower() in set(SUFFIXES) - {".txt"} or _starts_with_header(path, mapped, encoding):
        given = read_table(path, [*KNOWN, *(name for names in mapped.values() for name in names)], encoding=encoding)
        words, conditions = _words_of_table(
            Cells(given, path), {name: [name] for name in factors} | dict(mapped), factors
        )
    else:
        words, notes = read_prose(path, language, encoding)
    annotated, more_notes = annotate(words, conditions, language, settings)
    if embeddings:
        texts, rows = passages(annotated, [*conditions, "text", "sentence"], language)
        annotated = annotated.join(pd.DataFrame(word_embeddings(texts, embeddings), rows).add_prefix("embedding_"))
    annotated = annotated.drop(columns=["word_type", "space_after"], errors="ignore")
    if given is not None:
        new = annotated.drop(columns=list(words))
        clashes = {name: f"{name}_given" for name in given if squash(name) in map(squash, new)}
        kept = pd.DataFrame({name: Cells(given, path).words(name) for name in given}).rename(columns=clashes)
        notes += [f"The table's own {', '.join(clashes)} now end in _given."] * bool(clashes)
        annotated = kept.join(new)
    return annotated, notes + more_notes


def read_prose(path: Path, language: str, encoding: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """The words of a file of running text, segmented text or CoNLL-U."""
    content, read_as = _content(path, encoding)
    notes = [f"{path.name} was read as {read_as}."] * (not (encoding or content.isascii() or "utf" in read_as.lower()))
    if path.suffix.lower() == ".conllu" or re.search(r"^1(\t[^\t\n]+){9}$", content[:10_000], re.MULTILINE):
        return read_conllu(content), notes
    words, is_spaced = words_of_text(content, language)
    return words, notes + ["The text is divided into words already, and stays so."] * (
        is_spaced and language in CHINESE
    )


def read_shown_words(path: Path, language: str, encoding: str | None = None) -> tuple[pd.DataFrame, list[str]]:
    """A text's words with their punctuation attached, as a reader's eye meets them."""
    words, notes = read_prose(path, language, encoding)
    if fault := wrong_writing("".join(words["word"]), language):
        raise GazeError(fault)
    return number_words([attach_punctuation(list(own)) for _, own in words.groupby("text")["word"]]), notes


def _content(path: Path, encoding: str | None) -> tuple[str, str]:
    if path.stat().st_size > LARGEST_TEXT:
        raise GazeError(f"{path} is above the limit of {LARGEST_TEXT / 1e6:g} MB for a text. Divide it.")
    return read_text(path, encoding)


def _starts_with_header(path: Path, mapped: Mapped, encoding: str | None) -> bool:
    """Data Viewer's tables are often called .txt."""
    names = {squash(name) for name in ["word", "IA_LABEL", *mapped.get("word", [])]}
    top = read_text(path, encoding)[0][:100_000].splitlines()[:30]
    return any("\t" in line and not line[0].isdigit() and names & set(map(squash, line.split("\t"))) for line in top)


def _words_of_table(cells: Cells, mapped: Mapped, factors: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The columns that annotation reads, in reading order, and those that tell copies of a text apart."""
    columns = find_columns(cells.path, cells.table, mapped)
    for name in ["word", *mapped]:
        if name not in columns:
            raise GazeError(f"{cells.path} has no column for {name}. {how_to_map(name, list(cells.table), mapped)}")
    words = pd.DataFrame({"word": cells.words(columns["word"][0]).astype(str)})
    for name in [*KEYS, *factors, "sentence", "pos"]:
        if name in columns:
            words[name] = cells.joined(columns[name]).astype(str).fillna("")
    conditions = [name for name in dict.fromkeys([*KEYS, *factors]) if name in words and name != "text"]
    if "text" not in words:
        # Positions that start again in each sentence make each sentence a text.
        words["text"] = words["sentence"] if "sentence" in words and "position" in columns else ""
    key = [*conditions, "text"]
    order = cells.numbers(columns["position"][0], required=True) if "position" in columns else words.index.to_series()
    if "sentence" in words and words.assign(position=order).duplicated([*key, "position"]).any():
        first_row = words.index.to_series().groupby([words[name] for name in [*key, "sentence"]]).transform("min")
        order = order + first_row * (order.max() + 1)
    reason = "this place in the text occurs twice; name what tells the copies apart with --factor"
    cells.refuse(
        columns.get("position", columns["word"])[0], words.assign(position=order).duplicated([*key, "position"]), reason
    )
    return words.assign(position=order).sort_values([*key, "position"]), conditions
