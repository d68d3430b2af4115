"""The one place that joins the stages: a study -> its tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
from pooch import file_hash

from analysis.datasets.mcfix import read_features, read_release
from analysis.datasets.meco import read_meco
from analysis.datasets.simulation import simulate_readings
from analysis.datasets.ucl import read_ucl
from analysis.errors import GazeError, did_you_mean
from analysis.reading.cleaning import (
    Experiment,
    listed_levels_only,
    locate,
    read_experiment,
    ready_for_analysis,
)
from analysis.reading.normalization import apply_rule, normalize
from analysis.reading.regions import select_regions
from analysis.reading.scanpaths import Scanpath, pick_scanpath
from analysis.schema import WORD_KEY
from analysis.settings import Annotate, Data
from analysis.sources import fetch_folder
from analysis.study import Study
from analysis.text.annotation import annotate, locate_model
from analysis.text.context import add_context, add_marks
from analysis.text.syntactic import add_tree_distances
from analysis.text.transformer import model_version

WORD_CORPORA = {
    "mcfix": read_release,
    "mcfix-features": read_features,
    "meco": read_meco,
    "ucl": read_ucl,
}


def load_experiment(study: Study, data: Data | None = None) -> Experiment:
    """The study's data as its files have it, cleaned: readings or word means, and notes on what was done."""
    data = data or study.data
    if data.corpus in WORD_CORPORA:
        return Experiment(words=WORD_CORPORA[data.corpus]())
    if data.corpus == "sbsat":
        return Experiment()  # It has pages, and no measures of words.
    if data.corpus:
        return Experiment(readings=simulate_readings(study.seed, data.readers))
    others = [*study.covariates, *(region.column for region in study.regions.values())]
    others += filter(None, [study.ratings.column, study.ratings.comprehension])
    found = ready_for_analysis(
        read_experiment(data, study.path.parent, study.conditions, others), data
    )
    return listed_levels_only(found, study.factors)


def load_words(
    study: Study, data: Data | None = None, experiment: Experiment | None = None
) -> pd.DataFrame:
    """The study's words table in reading order, with its context columns and ids."""
    data = data or study.data
    found = experiment or load_experiment(study, data)
    if (words := found.words if found.readings is None else found.readings) is None:
        raise GazeError(
            f"{study.name} has no measures of single words, so only 22_ratings can run on it."
        )
    require(
        words,
        [*study.conditions, *(study.graded_measures if found.readings is None else study.measures)],
    )
    if found.readings is not None:
        words = normalize(found.readings, study.conditions, data.unfixated)
    words = _order_levels(words, study).sort_values(
        [*study.conditions, *WORD_KEY], ignore_index=True
    )
    if repeated := words.duplicated([*study.conditions, *WORD_KEY]).sum():
        raise GazeError(
            f"{repeated:,} words share a text and position. List what sets them apart under `factors` or `by`, "
            "or, if the rows are single readers', name the column for participant."
        )
    copies = _copies(words, study.conditions)
    words = _add_language(words, study, data).sort_values([*copies, *WORD_KEY])
    if "head" in words and "sentence" in words and "depth" not in words:
        words = add_tree_distances(words, [*copies, "text", "sentence"])
    if study.annotate:
        words = annotated(words, study, study.annotate, found.notes, copies)
    words = _add_ids(add_marks(add_context(words, copies), copies).sort_index())
    require(
        [*words, *([] if found.readings is None else found.readings), *found.names_in_files],
        study.covariates,
    )
    return words[words["length"] > 0].reset_index(drop=True) if data.drop_zero_length else words


def load_readings(study: Study, experiment: Experiment | None = None) -> pd.DataFrame | None:
    """Each reader's row for each word, with the word's predictors, its `item` and its `token`; or else None.

    Unfixated words have no durations and `ffd` is from first pass, whatever rule the word means follow.
    """
    found = experiment or load_experiment(study)
    if found.readings is None:
        return None
    key, readings = (
        [*study.conditions, *WORD_KEY],
        _order_levels(apply_rule(found.readings, "drop"), study),
    )
    words = load_words(study, experiment=found)
    readings = readings.merge(words[[*key, *words.columns.difference(readings.columns)]], on=key)
    if "item" not in readings:
        readings["item"] = readings["text"]
    return readings.assign(token=readings.groupby(["item", "position", "word"]).ngroup())


def load_regions(study: Study, readings: pd.DataFrame) -> pd.DataFrame:
    """The readings of each of the study's regions, or of all words, under a column `region`."""
    require(readings, [region.column for region in study.regions.values()])
    return select_regions(readings, study.regions)


def load_scanpath(study: Study, experiment: Experiment) -> Scanpath | None:
    return pick_scanpath(experiment, study.data, study.path.parent, study.excerpt)


def count_readers(study: Study) -> int | None:
    """The number of readers, if the data has their own rows. Loading everything also checks it."""
    found = load_experiment(study)
    if (readings := load_readings(study, found)) is None:
        if found.words is not None:
            load_words(study, experiment=found)
        return None
    load_regions(study, readings)
    return readings["participant"].nunique()


def input_files(study: Study) -> dict[str, Path]:
    """Each file that the study reads, fetched if need be, under a name that says nothing of this machine."""
    data, lexicon = study.data, study.annotate.lexicon if study.annotate else None
    names = [*data.files, *data.areas, *data.scanpaths, *filter(None, [data.segmentation, lexicon])]
    paths = [path for name in names for path in locate([name], study.path.parent)]
    depth = 1 if len({path.name for path in paths}) == len(set(paths)) else 2
    public = fetch_folder((data.corpus or "").partition("-")[0])
    return public | {"/".join(path.parts[-depth:]): path for path in paths}


def model_versions(study: Study) -> list[str]:
    """What identifies each language model that the study names. It fails if one cannot be had."""
    models = [model for named in study.prediction.embeddings.values() for model in named.values()]
    models += filter(
        None, [study.ratings.embeddings, study.annotate.model if study.annotate else None]
    )
    return [model_version(locate_model(model, study.path.parent)) for model in models]


def checked_data(study: Study) -> dict[str, str]:
    """Make sure that the study's files and models can be had, and return the files' SHA-256 checksums."""
    model_versions(study)
    return {name: file_hash(path) for name, path in input_files(study).items()}


def require(table: Iterable[str], columns: list[str]) -> None:
    for name in columns:
        if name not in table:
            raise GazeError(
                f"The study names {name!r}, which the data lacks. {did_you_mean(name, table)}"
            )


def _order_levels(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Make each factor categorical, in the study file's order."""
    ordered = {}
    for name in study.conditions:
        if empty := table[name].isna().sum():
            raise GazeError(
                f"{name} is empty in {empty:,} rows. To leave out such trials, list the factor's levels."
            )
    for factor, levels in study.factors.items():
        found = sorted(table[factor].astype(str).unique())
        if levels and sorted(levels) != found:
            raise GazeError(
                f"The study gives {factor!r} the levels {levels}, but the data has {found}."
            )
        if len(found) < 2:
            raise GazeError(f"The factor {factor!r} has only one level, {found[0]!r}.")
        ordered[factor] = pd.Categorical(table[factor].astype(str), levels or found)
    return table.assign(**ordered)


def _copies(words: pd.DataFrame, conditions: list[str]) -> list[str]:
    """The conditions that tell copies of a text apart. A factor of words within a text does not divide it."""
    needed = list(conditions)
    for name in conditions:
        if not words.duplicated([*(other for other in needed if other != name), *WORD_KEY]).any():
            needed.remove(name)
    return needed


def _add_language(words: pd.DataFrame, study: Study, data: Data) -> pd.DataFrame:
    if not data.languages:
        return words
    if not study.group or set(data.languages) != set(words[study.group]):
        raise GazeError("data.languages must give a language for each level of the first factor.")
    return words.assign(language=words[study.group].astype(str).map(data.languages))


def annotated(
    words: pd.DataFrame,
    study: Study,
    settings: Annotate,
    notes: list[str],
    copies: Sequence[str] = (),
) -> pd.DataFrame:
    parts = []
    for language, rows in by_language(words, study):
        annotated, own = annotate(rows, copies, language, settings, study.path.parent)
        parts.append(annotated)
        notes += [note for note in own if note not in notes]
    return pd.concat(parts).loc[words.index]


def by_language(words: pd.DataFrame, study: Study) -> list[tuple[str, pd.DataFrame]]:
    if "language" in words:
        return list(words.groupby("language", sort=False))
    if not (study.annotate and study.annotate.language):
        raise GazeError(
            "Give the text's language as annotate.language, or each group's as data.languages."
        )
    return [(study.annotate.language, words)]


def _add_ids(words: pd.DataFrame) -> pd.DataFrame:
    """Number the sentences and the word types. Groups that read different languages share neither.

    The versions of an item share their sentences' numbers, and so are held out together.
    """
    language = list(words.filter(["language"]))
    return words.assign(
        sentence_id=words.groupby(
            [*language, "item" if "item" in words else "text", "sentence"], sort=False
        ).ngroup(),
        type_id=words.groupby([*language, "word_type"], sort=False).ngroup(),
    )
