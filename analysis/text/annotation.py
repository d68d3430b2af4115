"""Words in reading order -> their predictors."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from analysis.errors import GazeError
from analysis.io.folders import locate
from analysis.log import Log
from analysis.settings import Annotate
from analysis.spelling import CHINESE, word_type
from analysis.text import tagging
from analysis.text.context import add_context, add_sentences
from analysis.text.lexicon import Lexicon, default_lexicon, neighbourhoods, read_lexicon, strokes
from analysis.text.parsing import MODELS, find_parser, parse
from analysis.text.script import language_doubts
from analysis.text.spacing import passages
from analysis.text.surprisal import word_surprisal
from analysis.text.syntactic import add_tree_distances


def add_predictors(
    words: pd.DataFrame,
    conditions: Sequence[str],
    language: str,
    settings: Annotate,
    log: Log,
    folder: Path = Path(),
) -> pd.DataFrame:
    """The table with each predictor that it lacks and that can be computed.

    `conditions` and `text` identify one copy of a text. A model's surprisal replaces any that the
    table has. The files that `settings` names are looked for in `folder`.
    """
    words = add_sentences(words, conditions, language)
    sentence_key = [*conditions, "text", "sentence"]
    for doubt in language_doubts("".join(words["word"]), language):
        log.note(doubt)

    if "pos" not in words and language in tagging.LANGUAGES:
        words = _add_tags(words, sentence_key, language)

    if settings.lexicon:
        lexicon = read_lexicon(folder / settings.lexicon, language, log)
    else:
        lexicon = default_lexicon(language)
    words = _add_lexical(words, language, lexicon, log)

    if "head" not in words and "depth" not in words:
        words = _add_heads(words, sentence_key, language, settings.parser, log)
    if "head" in words and "depth" not in words:
        words = add_tree_distances(words, sentence_key)

    if settings.model:
        model = locate_model(settings.model, folder)
        words = _add_surprisal(words, conditions, language, model, settings, log)
    if settings.grammar:
        (grammar,) = locate([settings.grammar], folder)
        words = _add_grammar_surprisal(words, sentence_key, grammar, log)
    return add_context(words, conditions)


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


def _add_tags(words: pd.DataFrame, sentence_key: list[str], language: str) -> pd.DataFrame:
    sentences = words.groupby(sentence_key, observed=True, sort=False)["word"]
    distinct = {tuple(sentence) for _, sentence in sentences}
    tags = {sentence: tagging.tag(list(sentence), language) for sentence in distinct}
    return words.assign(pos=sentences.transform(lambda sentence: tags[tuple(sentence)]))


def _add_lexical(words: pd.DataFrame, language: str, lexicon: Lexicon, log: Log) -> pd.DataFrame:
    """Add whichever of `frequency`, `neighbourhood` and `strokes` the table lacks."""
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
    """Add `head` if there is a parser to be had."""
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
    words: pd.DataFrame, sentence_key: list[str], grammar: Path, log: Log
) -> pd.DataFrame:
    from analysis.text.grammars.scoring import grammar_surprisal  # NLTK is slow to import.

    groups = [one for _, one in words.groupby(sentence_key, observed=True, sort=False)["word"]]
    scores = grammar_surprisal([tuple(sentence) for sentence in groups], grammar, log)
    return words.assign(**scores.set_axis(pd.concat(groups).index))


def _add_surprisal(
    words: pd.DataFrame,
    conditions: Sequence[str],
    language: str,
    model: str,
    settings: Annotate,
    log: Log,
) -> pd.DataFrame:
    if settings.boundary_correction and language in CHINESE:
        raise GazeError(
            "The word-boundary correction is for languages that are written with spaces."
        )
    key = [*conditions, "text"]
    if settings.context == "sentence":
        key.append("sentence")
    texts, rows = passages(words, key, language)
    scores = word_surprisal(texts, model, settings.boundary_correction).set_axis(rows)

    correction = "with" if settings.boundary_correction else "without"
    method = f"{Path(model).name}, {settings.context} context, {correction} boundary correction"
    log.note(f"Surprisal and entropy are in bits, from {method}.")
    unknown = scores["unknown_token"].sum()
    if unknown:
        log.note(
            f"{unknown:,} words have characters unknown to the model, and no true surprisal: "
            "see unknown_token."
        )
    return words.assign(**scores, surprisal_method=method)
