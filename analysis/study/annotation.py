"""`analysis.annotate`, and the lexicons, grammars and language models that annotation needs."""

import csv
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import pandas as pd

from analysis.core.errors import GazeError, listed, require
from analysis.core.frames import as_list, require_frame
from analysis.core.log import Log
from analysis.reading.cells import Cells, read_text
from analysis.reading.columns import find_column
from analysis.reading.files import files_at, read_table
from analysis.sources import fetch, locate, source
from analysis.study.sections import Annotate
from analysis.text.lexicon import Lexicon, wordfreq_lexicon
from analysis.text.predictors import (
    Material,
    Tools,
    annotate_material,
    in_reading_order,
)
from analysis.text.segmenting import words_of_text

LARGEST_SOURCE = 50 * 10**6


def annotate(
    words: pd.DataFrame | str,
    language: str,
    *,
    word: str = "word",
    text: str = "text",
    sentence: str = "sentence",
    by: str | Sequence[str] = (),
    segmented: bool | None = None,
    lexicon: str | Path | None = None,
    parser: str = "auto",
    model: str | Path | None = None,
    context: Literal["sentence", "passage"] = "sentence",
    boundary_correction: bool = False,
    grammar: str | Path | None = None,
) -> pd.DataFrame:
    """Add each word's frequency, length, part of speech, surprisal and other predictors.

    What you should know, such as how many words the lexicon has, is printed.

    Parameters
    ----------
    words : DataFrame or str
        A row per word, in reading order. Columns called `pos` (universal tags) and `head` (the
        number of the word's head in its sentence, 0 for the root) are used in place of a tagger
        and a parser. Or a string of running text, in which a line or a wrapped paragraph is a text.
    language : str
        `cmn` for Mandarin, `yue` for Cantonese, or a code such as `en`.
    word : str
        The column of words as they were shown, with their punctuation.
    text : str
        The column that tells texts apart. Without a column `text`, there is one text.
    sentence : str
        The column that tells sentences apart. Without a column `sentence`, the punctuation does.
    by : str or list of str
        The columns that tell copies or versions of a text apart, such as a reader or a condition.
    segmented : bool, optional
        Whether spaces divide a Chinese string into words. The default is a guess, which is printed.
    lexicon : str or Path, optional
        A table of `word` and either `frequency` per million or `count`. The default is cncorpus
        for Mandarin, Cifu for Cantonese, and wordfreq otherwise.
    parser : str
        A spaCy model, `auto` for whichever is installed, or `none`.
    model : str or Path, optional
        A causal language model, by its name on Hugging Face or its folder. Needs the extra `lm`.
    context : {"sentence", "passage"}
        What the model sees before a word: its sentence, or its whole text.
    boundary_correction : bool
        Count a space with the word before it (Pimentel and Meister, 2024). Not for Chinese.
    grammar : str or Path, optional
        A probabilistic grammar in NLTK's notation, or a file or folder of Penn trees to count its
        rules in. `public:gum` is an English treebank, which is downloaded.

    Returns
    -------
    DataFrame
        Your rows, index and columns, or for a string `text`, `position`, `sentence` and `word`.
        A column of yours that is computed too becomes `NAME_given`. The added columns are:

        - `sentence`: its number in the text, unless given.
        - `pos`: the universal part of speech, for `cmn`, `yue` and `en`, unless given.
        - `frequency`: per million words, and 0 if the lexicon lacks the word.
        - `neighbourhood`: Coltheart's N, or for Chinese the listed words that contain each
          character, summed.
        - `strokes`: for Chinese.
        - `head`, `depth`, `head_distance`, `root_distance`: the word's place in the dependency
          tree, if there is one. Distances are in words.
        - `surprisal`, `entropy`: in bits, with a `model`. `unknown_token` marks a word that the
          model cannot spell, and `surprisal_method` records the settings.
        - `surprisal_grammar`, `unknown_to_grammar`: in bits, with a `grammar`, and whether that
          lacks the word.
        - `length`: characters for Chinese, and letters and digits otherwise.
        - `punctuation_before`, `punctuation_after`: whether the word is shown with such a mark.
        - `relative_position`: the word's number in its sentence over the sentence's length.
        - `previous_NAME`, `next_NAME`: the neighbouring word's frequency, length, strokes and
          surprisal. Empty at the edge of a sentence.

    Notes
    -----
    Only the order of the rows says which words are neighbours. Whatever depends on context is
    wrong if words are missing or out of order, or if a text occurs more than once and `by` does
    not tell its copies apart. Tags and trees come from models, and need checking before they
    carry an argument.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> items = pd.DataFrame(
    ...     {"item": [1, 1, 1, 2, 2], "shown": ["The", "cat", "slept.", "Dogs", "sleep."]}
    ... )
    >>> words = analysis.annotate(items, "en", word="shown", text="item", parser="none")
    >>> words[["item", "shown", "pos", "length", "previous_length"]]
       item   shown   pos  length  previous_length
    0     1     The   DET       3              NaN
    1     1     cat  NOUN       3              3.0
    2     1  slept.  VERB       5              3.0
    3     2    Dogs  NOUN       4              NaN
    4     2  sleep.  VERB       5              4.0
    >>> analysis.annotate("It rained. We left.", "en", parser="none")["sentence"].tolist()
    [1, 1, 2, 2]
    """
    if context not in ("sentence", "passage"):
        raise GazeError(f"The context must be 'sentence' or 'passage', not {context!r}.")
    if lexicon and not Path(lexicon).is_file():
        raise GazeError(f"The lexicon {lexicon} is not a file.")
    settings = Annotate(
        lexicon=str(lexicon) if lexicon else None,
        parser=parser,
        model=str(model) if model else None,
        context=context,
        boundary_correction=boundary_correction,
        grammar=str(grammar) if grammar else None,
    )
    log = Log(echo=True)
    tools = load_tools(language, settings, log)

    if isinstance(words, str):
        material = Material(words_of_text(words, language, segmented, log))
        return annotate_material(material, tools, embeddings=None, log=log)

    require_frame(words)
    columns = _columns(words, word, text, sentence)
    conditions = as_list(by)
    require(words.columns, [*columns.values(), *conditions])
    material = _from_frame(words.reset_index(drop=True), columns, conditions)
    annotated = annotate_material(material, tools, embeddings=None, log=log)
    return annotated.set_axis(words.index)


def load_tools(language: str, settings: Annotate, log: Log, folder: Path = Path()) -> Tools:
    """Read the lexicon and the grammar that the settings name. Their paths start from `folder`."""
    if settings.lexicon:
        lexicon = read_lexicon(folder / settings.lexicon, language, log)
    else:
        lexicon = default_lexicon(language)
    return Tools(
        language=language,
        lexicon=lexicon,
        parser=settings.parser,
        model=settings.model and locate_model(settings.model, folder),
        context=settings.context,
        boundary_correction=settings.boundary_correction,
        grammar=read_sources(locate(settings.grammar, folder), log) if settings.grammar else None,
    )


def replaced_columns(settings: Annotate | None) -> list[str]:
    """The columns that are computed even if the data has them."""
    columns = []
    if settings and settings.model:
        columns += ["surprisal", "entropy", "unknown_token", "surprisal_method"]
    if settings and settings.grammar:
        columns += ["surprisal_grammar", "unknown_to_grammar"]
    return columns


def locate_model(model: str, folder: Path) -> str:
    """The model's full path if it is a folder, and else its name on Hugging Face."""
    path = folder / model
    return str(path.resolve()) if path.is_dir() else model


@cache
def default_lexicon(language: str) -> Lexicon:
    """cncorpus for Mandarin, Cifu for Cantonese, and wordfreq for other languages."""
    if language == "cmn":
        return _cncorpus()
    if language == "yue":
        return _cifu()
    return wordfreq_lexicon(language)


def read_lexicon(path: Path, language: str, log: Log) -> Lexicon:
    """A table of `word` and either `frequency` per million or `count`."""
    table = read_table(path, ["word", "frequency", "count"], log)
    word_column = find_column(str(path), list(table), "word")
    frequency_column = find_column(str(path), list(table), "frequency")
    count_column = find_column(str(path), list(table), "count")
    number_column = frequency_column or count_column
    if not word_column or not number_column:
        raise GazeError(
            f"{path} needs a column word, and a column frequency (per million) or count."
        )
    cells = Cells(table, str(path))
    numbers = cells.numbers(number_column, least=0, required=True)
    per_million = numbers if frequency_column else 1e6 * numbers / numbers.sum()
    return Lexicon.of(path.name, cells.words(word_column), per_million, language)


def read_sources(path: Path, log: Log) -> dict[str, str]:
    """The text of a file, or of each file of trees in a folder, by name."""
    from analysis.text.grammars.induction import holds_trees  # NLTK is slow to import.

    if not path.exists():
        raise GazeError(f"The grammar {path} does not exist.")
    files = files_at(path)
    if sum(file.stat().st_size for file in files) > LARGEST_SOURCE:
        raise GazeError(f"{path} is above the limit of {LARGEST_SOURCE / 1e6:g} MB for a grammar.")
    texts = {file.relative_to(path.parent).as_posix(): read_text(file)[0] for file in files}
    if not path.is_dir():
        return texts
    trees = {name: text for name, text in texts.items() if holds_trees(text)}
    if not trees:
        raise GazeError(f"{path} holds no Penn trees. For rules, name their file.")
    if others := [name for name in texts if name not in trees]:
        log.note(f"Files without trees were not read ({len(others)}): {listed(others[:5])}.")
    return trees


def _columns(table: pd.DataFrame, word: str, text: str, sentence: str) -> dict[str, str]:
    """The user's column for each of our names. Under its default name, a column is optional."""
    columns = {"word": word}
    optional = {"text": text, "sentence": sentence, "pos": "pos", "head": "head"}
    for ours, theirs in optional.items():
        is_named = theirs != ours
        is_present = theirs in table and theirs != word
        if is_named or is_present:
            columns[ours] = theirs
    return columns


def _from_frame(table: pd.DataFrame, columns: dict[str, str], conditions: list[str]) -> Material:
    repeated = table.columns[table.columns.duplicated()]
    if len(repeated) > 0:
        raise GazeError(f"Two columns have the name {repeated[0]!r}. Drop or rename one.")
    if table[columns["word"]].isna().any():
        raise GazeError(
            f"The column {columns['word']!r} has missing words. If pandas took a word such as "
            "None for a missing value, read the file with keep_default_na=False."
        )

    words = pd.DataFrame({"text": "", "copy": 0, "position": table.index})
    for ours, theirs in columns.items():
        words[ours] = _heads(table[theirs]) if ours == "head" else _as_text(table[theirs])
    # One number stands for all the conditions, whose names may be those of predictors.
    if conditions:
        words["copy"] = words.groupby([_as_text(table[name]) for name in conditions]).ngroup()
    if "position" in table and pd.api.types.is_numeric_dtype(table["position"]):
        for _, positions in table["position"].groupby([words["copy"], words["text"]]):
            if positions.is_unique and not positions.dropna().is_monotonic_increasing:
                raise GazeError("The rows are not in the order of `position`. Sort them first.")
    return Material(in_reading_order(words, ["copy", "text"]), ["copy"], table)


def _as_text(column: pd.Series) -> pd.Series:
    """The values as they would be read from a file."""
    return column.astype(str).fillna("").str.strip().str.normalize("NFC")


def _heads(column: pd.Series) -> pd.Series:
    heads = pd.to_numeric(_as_text(column), errors="coerce")
    if not ((heads >= 0) & (heads % 1 == 0)).all():
        raise GazeError(
            "The column 'head' must hold the number of each word's head, and 0 for a root. "
            "If it means something else, rename it."
        )
    return heads.astype(int)


def _cncorpus() -> Lexicon:
    path = fetch(source("lexicons/cncorpus_words.xls"))
    table = pd.read_excel(path, engine="calamine", header=6, keep_default_na=False)
    per_million = (table["频率（%）"] * 10_000).round(6)
    return Lexicon.of("cncorpus", table["词语"], per_million)


def _cifu() -> Lexicon:
    path = fetch(source("lexicons/Cifu-v1.txt"))
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False)
    return Lexicon.of("Cifu", table["Word"], table["Written (per million tokens)"])
