"""A study -> its readers' ratings of texts, with the features that might predict them."""

import pandas as pd

from analysis.datasets import sbsat
from analysis.errors import GazeError
from analysis.experiment import annotated, load_experiment, load_readings, load_words, require
from analysis.prediction.ratings import Ratings, crossed_folds
from analysis.schema import TRIAL
from analysis.settings import Annotate
from analysis.study import Study
from analysis.text import documents
from analysis.text.annotation import locate_model, passages
from analysis.text.embeddings import word_embeddings


def load_ratings(study: Study) -> Ratings | None:
    """None if the study has no ratings."""
    if study.data.corpus == "sbsat":
        words = annotated(
            sbsat.read_words(), study, study.annotate or Annotate(language="en", parser="none"), []
        )
        gaze = documents.gaze_from_pages(sbsat.read_pages())
        table = (
            sbsat.read_ratings()
            .join(gaze, on=["participant", "text"])
            .merge(_of_texts(words, study))
        )
        folds = sbsat.read_folds().merge(table[["participant", "text"]].reset_index(names="row"))
        return _ratings(table, folds[["fold", "row", "split"]], sbsat.read_benchmark())
    found = load_experiment(study)
    if not study.ratings.column or (readings := load_readings(study, found)) is None:
        return None
    named = {"rating": study.ratings.column, "comprehension": study.ratings.comprehension}
    trials = readings.groupby(TRIAL, observed=True)
    table = trials[list(dict.fromkeys([*study.conditions, "text", "item"]))].first()
    for ours, theirs in ((ours, theirs) for ours, theirs in named.items() if theirs):
        require(readings, [theirs])
        values = (
            readings[theirs].replace({"True": 1, "False": 0, "TRUE": 1, "FALSE": 0}).infer_objects()
        )
        if not pd.api.types.is_numeric_dtype(values) or trials[theirs].nunique().max() > 1:
            raise GazeError(
                f"The {ours} in {theirs!r} must be a number, and the same throughout each trial."
            )
        table[ours] = values.groupby([readings[name] for name in TRIAL]).first()
    table = table.join(documents.gaze_from_readings(readings))
    if found.fixations is not None:
        fixations = found.fixations.astype(dict.fromkeys(TRIAL, str)).astype(
            readings.dtypes[TRIAL].to_dict()
        )
        table = table.join(documents.gaze_from_fixations(fixations, trials.size()))
    table = table.reset_index().merge(_of_texts(load_words(study, experiment=found), study))
    table = table.assign(text=table.groupby([*study.conditions, "text"], observed=True).ngroup())
    table = table.dropna(subset="rating", ignore_index=True)
    return _ratings(table, crossed_folds(table, study.seed))


def _of_texts(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    key, rows = [*study.conditions, "text"], []
    for labels, own in words.groupby(key, observed=True):
        language = (
            own["language"].iloc[0]
            if "language" in own
            else (study.annotate and study.annotate.language) or ""
        )
        vectors = None
        if study.ratings.embeddings:
            model = locate_model(study.ratings.embeddings, study.path.parent)
            vectors = word_embeddings(passages(own, ["sentence"], language)[0], model)
        rows.append(
            dict(zip(key, labels, strict=True)) | documents.text_features(own, language, vectors)
        )
    return pd.DataFrame(rows)


def _ratings(
    table: pd.DataFrame, folds: pd.DataFrame, benchmark: pd.DataFrame | None = None
) -> Ratings:
    present = set(table.columns[table.nunique() > 1])
    text, gaze = (
        {
            group: own
            for group, names in groups.items()
            if (own := [name for name in names if name in present])
        }
        for groups in (documents.TEXT_GROUPS, documents.GAZE_GROUPS)
    )
    if not (text and gaze):
        raise GazeError(
            "Predicting ratings needs texts that differ, and a measure of gaze such as tfd."
        )
    return Ratings(table, text, gaze, folds, benchmark)
