"""Collect an experiment's ratings of texts, with the features that might predict them."""

import pandas as pd

from analysis.core.errors import GazeError, require
from analysis.core.schema import TRIAL
from analysis.study.annotation import locate_model
from analysis.study.experiment import Experiment
from analysis.study.study_file import Study
from analysis.text.transformer import passages, word_embeddings
from replications.mathias2018 import features
from replications.mathias2018.ratings import Ratings, crossed_folds
from replications.mathias2018.sbsat import RatedPages, load_pages

TRUTH = {"True": 1, "False": 0, "TRUE": 1, "FALSE": 0}


def ratings_of(experiment: Experiment) -> Ratings | None:
    """Return the experiment's ratings with their features and folds, or None if it has none."""
    study = experiment.study
    if study.data.corpus == "sbsat":
        return _from_pages(load_pages(), experiment.words, study)
    if not study.ratings.column or experiment.readings is None:
        return None
    table = _rated_trials(experiment.readings, experiment.fixations, study)
    table = table.merge(_text_features(experiment.words, study))
    table["text"] = table.groupby([*study.conditions, "text"], observed=True).ngroup()
    unrated = table["rating"].isna().sum()
    experiment.log.exclude(
        unrated, of=len(table), unit="trial", reason="no rating", scope="the ratings"
    )
    table = table.dropna(subset="rating", ignore_index=True)
    return _ratings(table, crossed_folds(table, study.seed))


def _from_pages(pages: RatedPages, words: pd.DataFrame, study: Study) -> Ratings:
    key = ["participant", "text"]
    table = pages.ratings.join(features.gaze_from_pages(pages.visits), on=key)
    table = table.merge(_text_features(words, study))
    folds = pages.folds.merge(table[key].reset_index(names="row"))
    return _ratings(table, folds[["fold", "row", "split"]], pages.benchmark)


def _rated_trials(
    readings: pd.DataFrame, fixations: pd.DataFrame | None, study: Study
) -> pd.DataFrame:
    trials = readings.groupby(TRIAL, observed=True)
    table = trials[list(dict.fromkeys([*study.conditions, "text", "item"]))].first()
    named = {"rating": study.ratings.column, "comprehension": study.ratings.comprehension}
    for ours, theirs in named.items():
        if theirs:
            table[ours] = _score_of_each_trial(readings, theirs, ours)
    table = table.join(features.gaze_from_readings(readings))
    if fixations is not None:
        # The ids in `readings` may have been converted to numbers. Give these ids the same types.
        ids = fixations[TRIAL].astype(str).astype(readings.dtypes[TRIAL].to_dict())
        table = table.join(features.gaze_from_fixations(fixations.assign(**ids), trials.size()))
    return table.reset_index()


def _score_of_each_trial(readings: pd.DataFrame, column: str, meaning: str) -> pd.Series:
    require(readings, [column])
    values = readings[column].replace(TRUTH).infer_objects()
    trials = values.groupby([readings[name] for name in TRIAL])
    if not pd.api.types.is_numeric_dtype(values) or trials.nunique().max() > 1:
        raise GazeError(
            f"The {meaning} in {column!r} must be a number, and the same throughout each trial. "
            "Correct the column, or name another column under `ratings` in the study file."
        )
    return trials.first()


def _text_features(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    key = [*study.conditions, "text"]
    rows = []
    for labels, text in words.groupby(key, observed=True):
        language = _language(text, study)
        vectors = None
        if study.ratings.embeddings:
            sentences, _ = passages(text, ["sentence"], language)
            model = locate_model(study.ratings.embeddings, study.folder)
            vectors = word_embeddings(sentences, model)
        of_text = features.text_features(text, language, vectors)
        rows.append(dict(zip(key, labels, strict=True)) | of_text)
    return pd.DataFrame(rows)


def _language(text: pd.DataFrame, study: Study) -> str:
    if "language" in text:
        return text["language"].iloc[0]
    if study.annotate and study.annotate.language:
        return study.annotate.language
    return ""


def _ratings(
    table: pd.DataFrame, folds: pd.DataFrame, benchmark: pd.DataFrame | None = None
) -> Ratings:
    text_groups = _that_vary(features.TEXT_GROUPS, table)
    gaze_groups = _that_vary(features.GAZE_GROUPS, table)
    if not (text_groups and gaze_groups):
        raise GazeError(
            "Ratings cannot be predicted, because the text features or the gaze features do not "
            "vary. Use data with texts that differ, and with a measure such as tfd."
        )
    return Ratings(table, text_groups, gaze_groups, folds, benchmark)


def _that_vary(groups: dict[str, list[str]], table: pd.DataFrame) -> dict[str, list[str]]:
    varying = table.columns[table.nunique() > 1]
    kept = {group: [name for name in names if name in varying] for group, names in groups.items()}
    return {group: names for group, names in kept.items() if names}
