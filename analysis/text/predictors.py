"""Add predictors to a table of words that are in reading order.

This module calls the other modules of `text` in turn. It adds parts of speech, lexical predictors,
distances in the dependency tree, surprisal, and the values of the neighbouring words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.frames import squash
from analysis.core.log import Log
from analysis.text import tagging
from analysis.text.context import add_context, add_sentences
from analysis.text.lexicon import Lexicon, neighbourhoods, strokes
from analysis.text.spelling import CHINESE, has_full_stop, language_doubts, word_type
from analysis.text.surprisal import word_surprisal
from analysis.text.syntax import MODELS, add_tree_distances, find_parser, parse
from analysis.text.transformer import passages, word_embeddings


@dataclass(frozen=True)
class Material:
    """The words to annotate, in reading order and with the package's standard column names.

    `conditions` names the columns that distinguish different copies of the same text. If the words
    came from a user's table, `table` is that original table, and has the same index as `words`.
    """

    words: pd.DataFrame
    conditions: list[str] = field(default_factory=list)
    table: pd.DataFrame | None = None


@dataclass(frozen=True)
class Tools:
    """The word list, parser, language model and grammar that compute one language's predictors.

    `model` is a folder, or the name of a model on Hugging Face. `grammar` maps the name of each
    grammar file to its content. docs/annotation.md describes all the fields.
    """

    language: str
    lexicon: Lexicon
    parser: str = "auto"
    model: str | None = None
    context: str = "sentence"
    boundary_correction: bool = False
    grammar: Mapping[str, str] | None = None


def add_predictors(
    words: pd.DataFrame, conditions: Sequence[str], tools: Tools, log: Log
) -> pd.DataFrame:
    """Return the words with every missing predictor that the tools can compute.

    The `conditions` columns and the column `text` together identify one copy of a text. Existing
    columns are kept, except that a language model's surprisal replaces the table's surprisal.
    """
    language = tools.language
    words = add_sentences(words, conditions, language)
    sentence_key = [*conditions, "text", "sentence"]
    for doubt in language_doubts("".join(words["word"]), language):
        log.note(doubt)

    if "pos" not in words and language in tagging.LANGUAGES:
        words = _add_tags(words, sentence_key, language)

    words = _add_lexical(words, language, tools.lexicon, log)

    if "head" not in words and "depth" not in words:
        words = _add_heads(words, sentence_key, language, tools.parser, log)
    if "head" in words and "depth" not in words:
        words = add_tree_distances(words, sentence_key)

    if tools.model:
        words = _add_surprisal(words, conditions, tools.model, tools, log)
    if tools.grammar:
        words = _add_grammar_surprisal(words, sentence_key, tools.grammar, log)
    return add_context(words, conditions)


def annotate_material(
    material: Material, tools: Tools, embeddings: str | None, log: Log
) -> pd.DataFrame:
    """Return the words with their predictors, and with embeddings if `embeddings` names a model.

    If the words came from a user's table, the result keeps that table's rows and columns. A user's
    column that has the name of a computed column is renamed to `NAME_given`.
    """
    words = add_predictors(material.words, material.conditions, tools, log)
    if embeddings:
        sentences, rows = passages(
            words, [*material.conditions, "text", "sentence"], tools.language
        )
        vectors = pd.DataFrame(word_embeddings(sentences, embeddings), index=rows)
        words = words.join(vectors.add_prefix("embedding_"))
    words = words.drop(columns=["word_type", "space_after", "surface"], errors="ignore")
    if material.table is None:
        return words
    return beside_own_columns(material.table, words.drop(columns=list(material.words)), log)


def beside_own_columns(table: pd.DataFrame, added: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Return the user's table with the `added` columns on its right.

    A user's column that has the name of an added column is renamed to `NAME_given`.
    """
    computed = {squash(name) for name in added}
    clashes = [name for name in table if squash(str(name)) in computed]
    for name in clashes:
        if f"{name}_given" in table:
            raise GazeError(
                f"The table has both {name!r} and '{name}_given', so {name!r} cannot be renamed "
                "to make room for the computed column. Drop or rename one of the two columns."
            )
    if clashes:
        log.note(f"The table's own {', '.join(clashes)} now end in _given.")
    return table.rename(columns={name: f"{name}_given" for name in clashes}).join(added)


def with_sentences_together(words: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Set the `position` from the order of the rows, so that each sentence's words are adjacent.

    The rows with one sentence's label may lie in several pieces. The pieces are one sentence if the
    table was sorted by word number. They are several sentences if the labels start again in each
    passage. The full stops show which is the case, or else the lengths of the pieces do.
    """
    if "sentence" not in words:
        return words
    label = words.groupby([*key, "sentence"], sort=False).ngroup()
    ends_piece = label != label.groupby([words[name] for name in key]).shift(-1)
    stops = words.loc[ends_piece, "word"].map(has_full_stop).groupby(label)
    has_single_words = ends_piece.groupby(label).mean() > 0.5
    is_scattered = ~stops.all() & (stops.any() | has_single_words)

    disordered = words[label.map(is_scattered & stops.any() & ~stops.last())]
    if len(disordered):
        raise GazeError(
            f"The rows of the sentence {disordered['sentence'].iloc[0][:60]!r} are not together. "
            "Sort the rows by sentence and word. If different sentences have this label, name the "
            "column of their texts."
        )
    row = words.index.to_series()
    place = row.groupby(label).transform("min").where(label.map(is_scattered), row)
    return words.assign(position=place.rank(method="first"))


def in_reading_order(words: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    """Return the words with each group's rows together and sorted by `position`.

    The `key` columns define the groups, which stay in the order in which they first appear. The
    index of `words` must be increasing. If there is a column `sentence`, the sentences are
    renumbered from 1 through the whole table.
    """
    row = words.index.to_series()
    first_row = row.groupby([words[name] for name in key]).transform("min")
    order = words.assign(first_row=first_row).sort_values(["first_row", "position"]).index
    words = words.loc[order]
    if "sentence" in words:
        # If a sentence's label appears again later, those rows count as a new sentence.
        is_new = words["sentence"] != words["sentence"].shift()
        words["sentence"] = is_new.cumsum()
    return words


def _add_tags(words: pd.DataFrame, sentence_key: list[str], language: str) -> pd.DataFrame:
    sentences = words.groupby(sentence_key, observed=True, sort=False)["word"]
    distinct = {tuple(sentence) for _, sentence in sentences}
    tags = {sentence: tagging.tag(list(sentence), language) for sentence in distinct}
    return words.assign(pos=sentences.transform(lambda sentence: tags[tuple(sentence)]))


def _add_lexical(words: pd.DataFrame, language: str, lexicon: Lexicon, log: Log) -> pd.DataFrame:
    """Add `frequency`, `neighbourhood` and, for Chinese, `strokes`, unless they are present."""
    spellings = words["word"].drop_duplicates()
    type_of_spelling = {spelling: word_type(spelling, language) for spelling in spellings}
    types = words["word"].map(type_of_spelling)
    distinct = types.unique()

    added = {}
    if "frequency" not in words:
        added["frequency"] = types.map({word: lexicon.frequency(word) for word in distinct})
        is_listed = added["frequency"][types != ""] > 0
        log.note(
            f"{lexicon.name} has {is_listed.mean():.1%} of the {len(is_listed):,} words; "
            "the rest have frequency 0."
        )
    if "neighbourhood" not in words:
        added["neighbourhood"] = types.map(neighbourhoods(distinct, lexicon))
    if "strokes" not in words and language in CHINESE:
        added["strokes"] = types.map({word: strokes(word) for word in distinct})
    return words.assign(**added)


def _add_heads(
    words: pd.DataFrame, sentence_key: list[str], language: str, choice: str, log: Log
) -> pd.DataFrame:
    """Add the column `head` if a parser is available. Otherwise, return the words unchanged."""
    if choice == "none":
        return words
    parser = find_parser(language, choice)
    if not parser:
        remedy = "install a spaCy model, or give CoNLL-U" if language in MODELS else "give CoNLL-U"
        log.note(
            "No parser ran, so depth and the distances to head and root are absent. "
            f"For them, {remedy}."
        )
        return words

    sentences = words.groupby(sentence_key, observed=True, sort=False)["word"]
    distinct = sorted({tuple(sentence) for _, sentence in sentences})
    trees = dict(zip(distinct, parse(distinct, parser), strict=True))
    heads = sentences.transform(lambda sentence: trees[tuple(sentence)])
    log.note(f"The dependency trees are from spaCy's {parser}.")
    return words.assign(head=heads.astype(int))


def _add_grammar_surprisal(
    words: pd.DataFrame, sentence_key: list[str], grammar: Mapping[str, str], log: Log
) -> pd.DataFrame:
    from analysis.text.grammars.scoring import grammar_surprisal  # NLTK is slow to import.

    groups = [one for _, one in words.groupby(sentence_key, observed=True, sort=False)["word"]]
    scores = grammar_surprisal([tuple(sentence) for sentence in groups], grammar, log)
    return words.assign(**scores.set_axis(pd.concat(groups).index))


def _add_surprisal(
    words: pd.DataFrame, conditions: Sequence[str], model: str, tools: Tools, log: Log
) -> pd.DataFrame:
    if tools.boundary_correction and tools.language in CHINESE:
        raise GazeError(
            "The word-boundary correction needs spaces between words, and Chinese is written "
            "without them. Turn `boundary_correction` off."
        )
    key = [*conditions, "text"]
    if tools.context == "sentence":
        key.append("sentence")
    texts, rows = passages(words, key, tools.language)
    scores = word_surprisal(texts, model, tools.boundary_correction).set_axis(rows)

    correction = "with" if tools.boundary_correction else "without"
    method = f"{Path(model).name}, {tools.context} context, {correction} boundary correction"
    log.note(f"Surprisal and entropy are in bits, from {method}.")
    unknown = scores["unknown_token"].sum()
    if unknown:
        log.note(
            f"{unknown:,} words have characters unknown to the model, and no true surprisal: "
            "see unknown_token."
        )
    return words.assign(**scores, surprisal_method=method)
