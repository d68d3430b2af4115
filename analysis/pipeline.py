"""The one place that joins the stages: a study -> its tables and its prediction problems."""

import pandas as pd

from analysis.corpus.mcfix import mcfix_sources, read_features, read_release
from analysis.corpus.normalization import normalize
from analysis.corpus.schema import WORD_KEY
from analysis.corpus.simulation import simulate_readings
from analysis.errors import GazeError, did_you_mean
from analysis.features.context import add_context
from analysis.features.predictors import predictor_table
from analysis.features.syntactic import add_tree_distances
from analysis.prediction.problem import Folds, Problem, Split
from analysis.sources import fetch
from analysis.stats.frames import split
from analysis.study import Data, Study

WORD_CORPORA = {"mcfix": read_release, "mcfix-features": read_features}


def load_words(study: Study, data: Data | None = None) -> pd.DataFrame:
    """The study's words table in reading order, with its context columns and ids."""
    data = data or study.data
    if data.corpus in WORD_CORPORA:
        words = WORD_CORPORA[data.corpus]()
    else:
        readings = simulate_readings(study.seed, data.readers)
        _require(readings, study.conditions)
        words = normalize(readings, study.conditions, data.unfixated)
    _require(words, [*study.conditions, *study.covariates, *study.graded_measures])
    words = _order_levels(words, study).sort_values([*study.conditions, *WORD_KEY], ignore_index=True)
    if repeated := words.duplicated([*study.conditions, *WORD_KEY]).sum():
        raise GazeError(f"{repeated:,} words share a text and position. List what sets them apart in `by`.")
    if "head" in words:
        words = add_tree_distances(words, [*study.conditions, *words.filter(["text", "sentence"])])
    words = _add_ids(add_context(words, study.conditions), study, data)
    return words[words["length"] > 0].reset_index(drop=True) if data.drop_zero_length else words


def checked_data(study: Study) -> dict[str, str]:
    """Fetch and check each file that the study reads, and return their SHA-256 checksums."""
    sources = mcfix_sources() if study.data.corpus in WORD_CORPORA else []
    for source in sources:
        fetch(source)
    return {source.file: source.sha256 for source in sources}


def prediction_problems(study: Study, data: Data | None = None) -> list[Problem]:
    """A problem for each group and surprisal column, on the data of the prediction experiment by default.

    The targets are the study's measures and their SDs. Labels: `group`, `surprisal` and `embedding`.
    """
    words = load_words(study, data or study.prediction.data)
    targets = [name for measure in study.graded_measures for name in (measure, f"{measure}_sd")]
    problems = []
    for labels, rows in split(words, study.groups):
        group = labels.get(study.group, "all")
        _require(rows, study.prediction.surprisal.get(group, []))
        for surprisal in study.prediction.surprisal.get(group) or ["surprisal"]:
            name = surprisal.removeprefix("surprisal_") if surprisal in rows else "none"
            problem_labels = {"group": group, "surprisal": name, "embedding": "none"}
            features = predictor_table(rows, surprisal)
            problems.append(Problem(features, rows.filter(targets), rows["sentence_id"], problem_labels))
    return problems


def one_per_group(problems: list[Problem]) -> list[Problem]:
    """Each group's first problem: its first surprisal, without embeddings."""
    first: dict[str, Problem] = {}
    for problem in problems:
        first.setdefault(problem.labels["group"], problem)
    return list(first.values())


def prediction_folds(study: Study, split: Split | None = None) -> Folds:
    return Folds(split or study.prediction.split, study.prediction.folds, study.seed)


def _require(table: pd.DataFrame, columns: list[str]) -> None:
    for name in columns:
        if name not in table:
            raise GazeError(f"The study names {name!r}, which the data lacks. {did_you_mean(name, table)}")


def _order_levels(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Make each factor categorical, in the study file's order."""
    ordered = {}
    for factor, levels in study.factors.items():
        found = sorted(table[factor].astype(str).unique())
        if levels and sorted(levels) != found:
            raise GazeError(f"The study gives {factor!r} the levels {levels}, but the data has {found}.")
        if len(found) < 2:
            raise GazeError(f"The factor {factor!r} has only one level, {found[0]!r}.")
        ordered[factor] = pd.Categorical(table[factor].astype(str), levels or found)
    return table.assign(**ordered)


def _add_ids(words: pd.DataFrame, study: Study, data: Data) -> pd.DataFrame:
    """Number the sentences and the word types. Groups that read different languages share neither."""
    if data.languages:
        if not study.group or set(data.languages) != set(words[study.group]):
            raise GazeError("data.languages must give a language for each level of the first factor.")
        words = words.assign(language=words[study.group].astype(str).map(data.languages))
    sentence, word_type = (
        words.filter(["language", "text", "sentence"]),
        words.filter(["language", "word_type"]),
    )
    return words.assign(
        sentence_id=words.groupby(list(sentence), sort=False).ngroup(),
        type_id=words.groupby(list(word_type), sort=False).ngroup(),
    )
