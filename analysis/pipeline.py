"""The one place that joins the stages: a study -> its tables and its prediction problems."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd
from pooch import file_hash

from analysis.corpus.experiment import Experiment, locate, read_experiment, ready_for_analysis
from analysis.corpus.mcfix import mcfix_sources, read_features, read_release
from analysis.corpus.normalization import apply_rule, normalize
from analysis.corpus.regions import select_regions
from analysis.corpus.scanpaths import Scanpath, pick_scanpath
from analysis.corpus.schema import WORD_KEY
from analysis.corpus.simulation import simulate_readings
from analysis.errors import GazeError, did_you_mean
from analysis.features.annotation import annotate, locate_model, passages
from analysis.features.context import add_context
from analysis.features.embeddings import word_embeddings
from analysis.features.predictors import predictor_table
from analysis.features.syntactic import add_tree_distances
from analysis.features.transformer import model_version
from analysis.prediction.problem import Folds, Problem, Split
from analysis.settings import Annotate, Data
from analysis.sources import fetch
from analysis.stats.frames import split
from analysis.study import Study

WORD_CORPORA = {"mcfix": read_release, "mcfix-features": read_features}


def load_experiment(study: Study, data: Data | None = None) -> Experiment:
    """The study's data as its files have it, cleaned: readings or word means, and notes on what was done."""
    data = data or study.data
    if data.corpus in WORD_CORPORA:
        return Experiment(words=WORD_CORPORA[data.corpus]())
    if data.corpus:
        return Experiment(readings=simulate_readings(study.seed, data.readers))
    others = [*study.covariates, *(region.column for region in study.regions.values())]
    return ready_for_analysis(read_experiment(data, study.path.parent, study.conditions, others), data)


def load_words(study: Study, data: Data | None = None, experiment: Experiment | None = None) -> pd.DataFrame:
    """The study's words table in reading order, with its context columns and ids."""
    data = data or study.data
    found = experiment or load_experiment(study, data)
    words = found.words if found.readings is None else found.readings
    _require(words, [*study.conditions, *(study.graded_measures if found.readings is None else study.measures)])
    if found.readings is not None:
        words = normalize(found.readings, study.conditions, data.unfixated)
    words = _order_levels(words, study).sort_values([*study.conditions, *WORD_KEY], ignore_index=True)
    if repeated := words.duplicated([*study.conditions, *WORD_KEY]).sum():
        raise GazeError(
            f"{repeated:,} words share a text and position. List what sets them apart under `factors` or `by`, "
            "or, if the rows are single readers', name the column for participant."
        )
    words = _add_language(words, study, data)
    if "head" in words:
        words = add_tree_distances(words, [*study.conditions, "text", "sentence"])
    if study.annotate:
        words = _annotated(words, study, study.annotate, found.notes)
    words = _add_ids(add_context(words, study.conditions))
    _require([*words, *([] if found.readings is None else found.readings), *found.names_in_files], study.covariates)
    return words[words["length"] > 0].reset_index(drop=True) if data.drop_zero_length else words


def load_readings(study: Study, experiment: Experiment | None = None) -> pd.DataFrame | None:
    """Each reader's row for each word, with the word's predictors, its `item` and its `token`; or else None.

    Unfixated words have no durations and `ffd` is from first pass, whatever rule the word means follow.
    """
    found = experiment or load_experiment(study)
    if found.readings is None:
        return None
    key, readings = [*study.conditions, *WORD_KEY], _order_levels(apply_rule(found.readings, "drop"), study)
    words = load_words(study, experiment=found)
    readings = readings.merge(words[[*key, *words.columns.difference(readings.columns)]], on=key)
    if "item" not in readings:
        readings["item"] = readings["text"]
    return readings.assign(token=readings.groupby(["item", "position", "word"]).ngroup())


def load_regions(study: Study, readings: pd.DataFrame) -> pd.DataFrame:
    """The readings of each of the study's regions, or of all words, under a column `region`."""
    _require(readings, [region.column for region in study.regions.values()])
    return select_regions(readings, study.regions)


def load_scanpath(study: Study, experiment: Experiment) -> Scanpath | None:
    return pick_scanpath(experiment, study.data, study.path.parent, study.excerpt)


def count_readers(study: Study) -> int | None:
    """The number of readers, if the data has their own rows. Loading everything also checks it."""
    found = load_experiment(study)
    if (readings := load_readings(study, found)) is None:
        load_words(study, experiment=found)
        return None
    load_regions(study, readings)
    return readings["participant"].nunique()


def checked_data(study: Study) -> dict[str, str]:
    """Fetch and check each file that the study reads, and return their SHA-256 checksums."""
    data = study.data
    models = [model for named in study.prediction.embeddings.values() for model in named.values()]
    for model in filter(None, [*models, study.annotate.model if study.annotate else None]):
        model_version(locate_model(model, study.path.parent))
    if data.corpus in WORD_CORPORA:
        return {source.file: file_hash(fetch(source)) for source in mcfix_sources()}
    names = [*data.files, *data.areas, *data.scanpaths, *filter(None, [data.segmentation])]
    paths = [path for name in names for path in locate([name], study.path.parent)]
    depth = 1 if len({path.name for path in paths}) == len(set(paths)) else 2
    return {"/".join(path.parts[-depth:]): file_hash(path) for path in paths}


def prediction_problems(study: Study, data: Data | None = None, embeddings: bool = True) -> list[Problem]:
    """A problem for each group and each of its surprisals and embeddings, on the data of the prediction experiment by default.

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
        plain = {p.labels["surprisal"]: p for p in problems if p.labels["group"] == group}
        for name, model in study.prediction.embeddings.get(group, {}).items() if embeddings else ():
            base = plain.get(name, next(iter(plain.values())))  # A model's embeddings go with its own surprisal.
            texts, order = passages(rows, [*study.conditions, "text", "sentence"], _by_language(rows, study)[0][0])
            vectors = word_embeddings(texts, locate_model(model, study.path.parent))[order.get_indexer(rows.index)]
            problems.append(replace(base, labels=base.labels | {"embedding": name}, embeddings=vectors))
    groups = [problem.labels["group"] for problem in problems]
    for name in {*study.prediction.surprisal, *study.prediction.embeddings} - set(groups):
        raise GazeError(f"The study's prediction names the group {name!r}. {did_you_mean(name, groups)}")
    return problems


def one_per_group(problems: list[Problem]) -> list[Problem]:
    """Each group's first problem: its first surprisal, without embeddings."""
    first: dict[str, Problem] = {}
    for problem in problems:
        first.setdefault(problem.labels["group"], problem)
    return list(first.values())


def prediction_folds(study: Study, split: Split | None = None) -> Folds:
    return Folds(split or study.prediction.split, study.prediction.folds, study.seed)


def _require(table: Iterable[str], columns: list[str]) -> None:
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


def _add_language(words: pd.DataFrame, study: Study, data: Data) -> pd.DataFrame:
    if not data.languages:
        return words
    if not study.group or set(data.languages) != set(words[study.group]):
        raise GazeError("data.languages must give a language for each level of the first factor.")
    return words.assign(language=words[study.group].astype(str).map(data.languages))


def _annotated(words: pd.DataFrame, study: Study, settings: Annotate, notes: list[str]) -> pd.DataFrame:
    parts = []
    for language, rows in _by_language(words, study):
        annotated, own = annotate(rows, study.conditions, language, settings, study.path.parent)
        parts.append(annotated)
        notes += [note for note in own if note not in notes]
    return pd.concat(parts).loc[words.index]


def _by_language(words: pd.DataFrame, study: Study) -> list[tuple[str, pd.DataFrame]]:
    if "language" in words:
        return list(words.groupby("language", sort=False))
    if not (study.annotate and study.annotate.language):
        raise GazeError("Give the text's language as annotate.language, or each group's as data.languages.")
    return [(study.annotate.language, words)]


def _add_ids(words: pd.DataFrame) -> pd.DataFrame:
    """Number the sentences and the word types. Groups that read different languages share neither."""
    language = list(words.filter(["language"]))
    return words.assign(
        sentence_id=words.groupby([*language, "text", "sentence"], sort=False).ngroup(),
        type_id=words.groupby([*language, "word_type"], sort=False).ngroup(),
    )
