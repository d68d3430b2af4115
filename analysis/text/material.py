"""A file of text, CoNLL-U or words -> its words in reading order, and the same words with their predictors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.cells import Cells
from analysis.io.columns import KEYS, KNOWN, Mapped, find_columns, how_to_map
from analysis.io.files import SUFFIXES, read_table, read_text, squash
from analysis.io.treebank import read_conllu
from analysis.settings import Annotate
from analysis.text.annotation import annotate, passages
from analysis.text.embeddings import word_embeddings
from analysis.text.script import wrong_writing
from analysis.text.segmenting import attach_punctuation, number_words, words_of_text

LARGEST_TEXT = 2 * 10**7


@dataclass(frozen=True)
class Material:
    """`conditions` tell copies of a text apart. `table` is the user's own, if the words came from one."""

    words: pd.DataFrame
    notes: list[str]
    conditions: list[str] = field(default_factory=list)
    table: pd.DataFrame | None = None


def read_material(
    path: Path,
    language: str,
    mapped: Mapped,
    factors: Sequence[str],
    encoding: str | None,
    segmented: bool | None,
) -> Material:
    mapped = {name: [name] for name in factors} | dict(mapped)
    if path.suffix.lower() not in set(SUFFIXES) - {".txt"}:
        if path.stat().st_size > LARGEST_TEXT:
            raise GazeError(
                f"{path} is above the limit of {LARGEST_TEXT / 1e6:g} MB for a text. Divide it."
            )
        content, read_as = read_text(path, encoding)
        notes = [f"{path.name} was read as {read_as}."] * (
            not (encoding or content.isascii() or "utf" in read_as.lower())
        )
        if path.suffix.lower() == ".conllu" or re.search(
            r"^1(\t[^\t\n]+){9}$", content[:10_000], re.MULTILINE
        ):
            return Material(read_conllu(content), notes)
        if not _starts_with_header(content, mapped):
            words, more_notes = words_of_text(content, language, segmented)
            return Material(words, notes + more_notes)
    table = read_table(
        path, [*KNOWN, *(name for names in mapped.values() for name in names)], encoding=encoding
    )
    return _from_table(Cells(table, path), mapped, factors)


def annotate_material(
    material: Material, language: str, settings: Annotate, embeddings: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """A table keeps its rows and columns; where it has one of our predictors, its own becomes `NAME_given`."""
    annotated, notes = annotate(material.words, material.conditions, language, settings)
    if embeddings:
        texts, rows = passages(annotated, [*material.conditions, "text", "sentence"], language)
        annotated = annotated.join(
            pd.DataFrame(word_embeddings(texts, embeddings), rows).add_prefix("embedding_")
        )
    annotated = annotated.drop(columns=["word_type", "space_after", "surface"], errors="ignore")
    if material.table is not None:
        new = annotated.drop(columns=list(material.words))
        clashes = {
            name: f"{name}_given" for name in material.table if squash(name) in map(squash, new)
        }
        notes += [f"The table's own {', '.join(clashes)} now end in _given."] * bool(clashes)
        annotated = material.table.rename(columns=clashes).join(new)
    return annotated, material.notes + notes


def as_seen(material: Material, language: str) -> pd.DataFrame:
    """The words with their punctuation attached, as a reader's eye meets them."""
    if fault := wrong_writing("".join(material.words["word"]), language):
        raise GazeError(fault)
    texts = material.words.groupby([*material.conditions, "text"], sort=False)["word"]
    return number_words([attach_punctuation(list(own)) for _, own in texts])


def _starts_with_header(content: str, mapped: Mapped) -> bool:
    """Data Viewer's tables are often called .txt."""
    names = {squash(name) for name in ["word", "IA_LABEL", *mapped.get("word", [])]}
    top = content[:100_000].splitlines()[:30]
    return any("\t" in line and names & set(map(squash, line.split("\t"))) for line in top)


def _from_table(cells: Cells, mapped: Mapped, factors: Sequence[str]) -> Material:
    columns = find_columns(cells.path, cells.table, mapped)
    for name in ["word", *mapped]:
        if name not in columns:
            raise GazeError(
                f"{cells.path} has no column for {name}. {how_to_map(name, list(cells.table), mapped)}"
            )
    words = pd.DataFrame({"word": cells.words(columns["word"][0]).astype(str), "text": ""})
    for name in columns.keys() & [*KEYS, *factors, "sentence", "pos"]:
        words[name] = cells.joined(columns[name]).astype(str).fillna("")
    if "head" in columns:
        words["head"] = cells.numbers(
            columns["head"][0], least=0, whole=True, required=True
        ).astype(int)
    conditions = [
        name for name in dict.fromkeys([*KEYS, *factors]) if name in words and name != "text"
    ]
    key, row = [*conditions, "text"], words.index.to_series()

    words["position"] = (
        cells.numbers(columns["position"][0], required=True) if "position" in columns else row
    )
    within = (
        [*key, "sentence"]
        if "sentence" in words and words.duplicated([*key, "position"]).any()
        else key
    )
    reason = "this place in the text occurs twice; name what tells the copies apart with --factor"
    cells.refuse(
        columns.get("position", columns["word"])[0], words.duplicated([*within, "position"]), reason
    )
    words = words.loc[
        words.assign(start=row.groupby([words[name] for name in within]).transform("min"))
        .sort_values(["start", "position"])
        .index
    ]
    if "sentence" in words:  # A number that comes back later belongs to another sentence.
        words["sentence"] = (words["sentence"] != words["sentence"].shift()).cumsum()
    gaps = (words.groupby(within)["position"].diff() > 1).sum() if "position" in columns else 0
    notes = [
        f"Words on either side of a gap in the positions count as neighbours ({gaps})."
    ] * bool(gaps)
    return Material(
        words, notes, conditions, pd.DataFrame({name: cells.words(name) for name in cells.table})
    )
