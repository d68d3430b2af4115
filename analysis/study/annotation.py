"""Add predictors to words with `annotate`, and load the lexicons and grammars that it needs."""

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
from analysis.reading.files import files_at, read_table
from analysis.sources import fetch, locate, source
from analysis.study.sections import Annotate
from analysis.text.lexicon import Lexicon, wordfreq_lexicon
from analysis.text.predictors import (
    Material,
    Tools,
    annotate_material,
    in_reading_order,
    with_sentences_together,
)
from analysis.text.segmenting import words_of_text

LARGEST_SOURCE = 50 * 10**6


# The names of a lexicon's columns: ours, and then those of the SUBTLEX lists.
WORDS = ["word", "Spelling"]
RATES = ["frequency", "SUBTLWF", "SUBTLEXWF", "SUBTLEX", "W/million", "Freq. per million"]
COUNTS = ["count", "FREQcount", "WCount"]
MOST_PER_MILLION = 1.2e6  # Rounded rates may add up to a little more than a million.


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

    The function prints notes on the result, such as the share of words found in the lexicon.

    Parameters
    ----------
    words : DataFrame or str
        A row per word, in reading order. If the table has a column `pos` (universal tags), no
        tagger runs. If it has a column `head` (the number of the word's head in its sentence, with
        0 for the root), no parser runs. You can also pass a string of running text. Each line or
        wrapped paragraph of the string is then one text.
    language : str
        `cmn` for Mandarin, `yue` for Cantonese, or a code such as `en`.
    word : str
        The column of words as they were shown, with their punctuation.
    text : str
        The column that identifies each text. If you keep the default and the table has no column
        `text`, all rows form one text.
    sentence : str
        The column that identifies each sentence. If you keep the default and the table has no
        column `sentence`, sentences are found from the punctuation.
    by : str or list of str
        The columns that distinguish copies or versions of a text, such as reader or condition.
    segmented : bool, optional
        Whether a Chinese string already has spaces between its words. By default, the function
        guesses and prints its guess.
    lexicon : str or Path, optional
        A file with the column `word`, and either `frequency` (per million) or `count`. The default
        is cncorpus for Mandarin, Cifu for Cantonese, and wordfreq otherwise.
    parser : str
        The name of a spaCy model, `auto` to use an installed model, or `none` to skip parsing.
    model : str or Path, optional
        The Hugging Face name or the folder of a causal language model. This needs the package's
        optional dependencies `lm`.
    context : {"sentence", "passage"}
        Whether the language model sees the earlier words of the sentence, or of the whole text.
    boundary_correction : bool
        Whether to count the probability of a space with the word before it (Pimentel and Meister,
        2024). The correction does not apply to Chinese.
    grammar : str or Path, optional
        A file with a probabilistic grammar in NLTK's notation, or a file or folder of Penn trees
        from which a grammar is estimated. `public:gum` downloads an English treebank.

    Returns
    -------
    DataFrame
        Your table with its index, and with the columns below added. If your table already has a
        column that is computed here, your column is renamed to `NAME_given`. For a string, the
        result has a row per word, and starts with `text`, `position`, `sentence` and `word`.

        - `sentence`: the number of the sentence in its text, unless you gave this column.
        - `pos`: the universal part of speech, for `cmn`, `yue` and `en`, unless you gave it.
        - `frequency`: occurrences per million words, or 0 if the lexicon lacks the word.
        - `neighbourhood`: Coltheart's N. For Chinese, the number of words in the lexicon that
          contain a character, summed over the word's characters.
        - `strokes`: the number of strokes, for Chinese.
        - `head`, `depth`, `head_distance`, `root_distance`: the word's place in the dependency
          tree, if there is a tree. Distances are in words.
        - `surprisal`, `entropy`: in bits, if you gave a `model`. `unknown_token` flags words that
          the model's vocabulary cannot represent, and `surprisal_method` records the settings.
        - `surprisal_grammar`: in bits, if you gave a `grammar`. `unknown_to_grammar` flags words
          that the grammar lacks.
        - `length`: the number of characters for Chinese, and of letters and digits otherwise.
        - `punctuation_before`, `punctuation_after`: whether the word is shown with punctuation
          before or after it.
        - `relative_position`: the word's number in its sentence, divided by the sentence's length.
        - `previous_NAME`, `next_NAME`: the neighbouring word's frequency, length, strokes and
          surprisal. They are empty at the start or the end of a sentence.

    Notes
    -----
    Adjacent rows are taken to be adjacent words. Predictors that depend on context are therefore
    wrong if words are missing or out of order. They are also wrong if a text occurs more than once
    and `by` does not distinguish its copies. Parts of speech and dependency trees are assigned
    automatically, so check them before you base a conclusion on them.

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
        raise GazeError(f"The lexicon {lexicon} is not a file. Check the path.")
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
    """Load the lexicon and the grammar, and return them with the other annotation settings.

    Relative paths start from `folder`.
    """
    if settings.lexicon:
        lexicon = read_lexicon(locate(settings.lexicon, folder), language, log)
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
    """Return the names of the columns that annotation computes even if the data has them."""
    columns = []
    if settings and settings.model:
        columns += ["surprisal", "entropy", "unknown_token", "surprisal_method"]
    if settings and settings.grammar:
        columns += ["surprisal_grammar", "unknown_to_grammar"]
    return columns


def locate_model(model: str, folder: Path) -> str:
    """Return the model's full path if it is a local folder, or else its Hugging Face name."""
    path = folder / model
    return str(path.resolve()) if path.is_dir() else model


@cache
def default_lexicon(language: str) -> Lexicon:
    """Return cncorpus for Mandarin, Cifu for Cantonese, and wordfreq for other languages."""
    if language == "cmn":
        return _cncorpus()
    if language == "yue":
        return _cifu()
    return wordfreq_lexicon(language)


def read_lexicon(path: Path, language: str, log: Log) -> Lexicon:
    """Read a lexicon from a table with `word`, and either `frequency` (per million) or `count`."""
    table = read_table(path, [*WORDS, *RATES, *COUNTS], log)
    cells = Cells(table, str(path))
    word, rate, count = (
        next(filter(None, map(cells.find, names)), None) for names in (WORDS, RATES, COUNTS)
    )
    number = rate or count
    if not word or not number:
        raise GazeError(
            f"{path} cannot be used as a lexicon. Give it a column `word`, and a column "
            "`frequency` (per million) or `count`."
        )
    numbers = cells.numbers(number, least=0, required=True)
    if rate and numbers.sum() > MOST_PER_MILLION:
        raise GazeError(
            f"In {path}, {rate} adds up to {numbers.sum():,.0f}, so it is not a rate per million. "
            "If it has the counts of all words in a corpus, rename it to `count`. Otherwise "
            "convert it to a rate per million."
        )
    per_million = numbers if rate else 1e6 * numbers / numbers.sum()
    return Lexicon.of(path.name, cells.words(word), per_million, language)


def read_sources(path: Path, log: Log) -> dict[str, str]:
    """Return the text of a grammar file, or of each file of Penn trees in a folder, by name."""
    from analysis.text.grammars.induction import holds_trees  # NLTK is slow to import.

    if not path.exists():
        raise GazeError(f"The grammar {path} does not exist. Check the path.")
    files = files_at(path)
    if sum(file.stat().st_size for file in files) > LARGEST_SOURCE:
        raise GazeError(
            f"{path} is above the limit of {LARGEST_SOURCE / 1e6:g} MB for a grammar. Use fewer "
            "trees or rules."
        )
    texts = {file.relative_to(path.parent).as_posix(): read_text(file)[0] for file in files}
    if not path.is_dir():
        return texts
    trees = {name: text for name, text in texts.items() if holds_trees(text)}
    if not trees:
        raise GazeError(
            f"{path} holds no Penn trees. To use a grammar written as rules, give the path of its "
            "file and not of its folder."
        )
    if others := [name for name in texts if name not in trees]:
        log.note(f"Files without trees were not read ({len(others)}): {listed(others[:5])}.")
    return trees


def _columns(table: pd.DataFrame, word: str, text: str, sentence: str) -> dict[str, str]:
    """Return the user's column for each standard name.

    The table may lack `text` or `sentence`, unless the user named another column for it.
    """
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
    # Replace the condition columns by one number, as their names may clash with the predictors'.
    if conditions:
        words["copy"] = words.groupby([_as_text(table[name]) for name in conditions]).ngroup()
    if "position" in table and pd.api.types.is_numeric_dtype(table["position"]):
        keys = [words[name] for name in words.filter(["copy", "text", "sentence"])]
        for _, positions in [
            *table["position"].groupby(keys[:2]),
            *table["position"].groupby(keys),
        ]:
            if positions.is_unique and not positions.dropna().is_monotonic_increasing:
                raise GazeError("The rows are not in the order of `position`. Sort them first.")
    words = with_sentences_together(words, ["copy", "text"])
    return Material(in_reading_order(words, ["copy", "text"]), ["copy"], table)


def _as_text(column: pd.Series) -> pd.Series:
    """Convert the values to trimmed, normalised text, as if they had been read from a file."""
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
