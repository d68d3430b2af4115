"""Compare how well different regressors predict the reading measures in a user's table."""

from collections.abc import Sequence
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.frames import as_list, require_frame
from analysis.prediction.cross_validation import Job, run_jobs, score
from analysis.prediction.problem import Folds, Problem
from analysis.prediction.regressors import ALL_NINE, BASELINE


def compare_regressors(
    words: pd.DataFrame,
    measures: str | Sequence[str],
    features: str | Sequence[str],
    *,
    sentence: str = "sentence_id",
    regressors: str | Sequence[str] = ALL_NINE,
    folds: int = 5,
    split: Literal["sentences", "rows"] = "sentences",
    interactions: bool = False,
    exact: bool = False,
    seed: int = 42,
) -> pd.DataFrame:
    """Cross-validate the regressors of Li et al. (2023) on each measure.

    A baseline that always predicts the training mean is included for comparison. The fits run in
    parallel and are cached, so repeating a call is quick.

    Parameters
    ----------
    words : DataFrame
        One row per word, or per word and condition.
    measures : str or list of str
        The numeric columns to predict. A row with a missing value of a measure is left out for that
        measure only.
    features : str or list of str
        The columns to predict from. Numbers are not scaled. Text and categorical columns are
        one-hot coded. The rows that are used must have no missing features.
    sentence : str
        The column that identifies each sentence. Sentences in different texts must have different
        values. The column is needed only for ``split="sentences"``.
    regressors : str or list of str
        The regressors to compare. The default is all nine: ``brr`` (Bayesian ridge), ``elast``
        (elastic net), ``gbdt`` (CatBoost), ``lgb`` (LightGBM), ``lr`` (linear regression), ``mlp``
        (multilayer perceptron), ``plsr`` (partial least squares), ``rf`` (random forest) and ``rr``
        (ridge).
    folds : int
        The number of folds.
    split : {"sentences", "rows"}
        Whether to hold out whole sentences or single rows.
    interactions : bool
        Whether to add the product of each pair of features.
    exact : bool
        Whether to use the settings of Li et al. (2023). The default settings are faster, and give
        about the same error.
    seed : int
        The random seed for assigning rows to folds. The regressors have their own fixed seeds.

    Returns
    -------
    DataFrame
        One row per measure and regressor. Each score is computed in each fold, and then averaged
        over the folds.

        - ``measure``: the column that was predicted.
        - ``regressor``: the regressor's name. The baseline comes first, and is called ``mean``.
        - ``n``: the number of rows used.
        - ``mae``, ``mse``: the mean absolute error and the mean squared error.
        - ``r2``: the proportion of the held-out variance that is explained. It can be negative.
        - ``pearson``, ``spearman``: the correlations between predicted and observed values. They
          are missing if the predicted or the observed values are constant in any fold, so they are
          always missing for the baseline.

    Notes
    -----
    ``split="rows"`` is invalid when a word has several rows, such as one per participant or task.
    The flexible regressors then recognise held-out words from the training rows, and score better
    than they would on new text.

    The best of several scores is slightly optimistic.

    The settings were chosen for thousands of rows of durations in milliseconds, and are not tuned
    to your data. On other kinds of data, a poor score may be due to the settings.

    ``plsr`` uses five components. If the features span fewer than five dimensions in any training
    set, partial least squares is equivalent to linear regression, which is fitted instead.

    Examples
    --------
    >>> import analysis
    >>> import pandas as pd
    >>> words = pd.DataFrame({"item": sorted([1, 2, 3, 4, 5] * 4), "letters": [2, 4, 6, 8] * 5})
    >>> words["gaze"] = 150 + 20 * words["letters"] + [5, -5, -5, 5] * 5
    >>> scores = analysis.compare_regressors(
    ...     words, "gaze", ["letters"], sentence="item", regressors=["lr"]
    ... )
    >>> scores[["measure", "regressor", "n", "mae", "r2"]].round(2)
      measure regressor   n   mae    r2
    0    gaze      mean  20  40.0  0.00
    1    gaze        lr  20   5.0  0.99
    """
    measures = _names(measures)
    features = _names(features)
    regressors = _names([BASELINE, *_names(regressors)])
    _check_choices(measures, features, regressors)
    _check_folds(folds, split)
    require_frame(words)
    require(words.columns, [*measures, *features])

    words = words.reset_index(drop=True)
    used = words.dropna(subset=measures, how="all").infer_objects()
    _check_measures(used[measures])
    _check_features(used[features])
    problem = Problem(
        features=used[features],
        targets=used[measures].astype(float),
        sentences=_sentences(used, sentence, split),
    )

    jobs = [
        Job(problem, measure, regressor, Folds(split, folds, seed), interactions, exact=exact)
        for measure, regressor in product(measures, regressors)
    ]
    predictions = run_jobs(jobs, "regressors")
    rows = []
    for job, predicted in zip(jobs, predictions, strict=True):
        labels = {"measure": job.measure, "regressor": job.regressor, "n": len(predicted)}
        rows.append(labels | score(job.target, predicted, job.fold_of_row))
    return pd.DataFrame(rows)


def _names(names: str | Sequence[str]) -> list[str]:
    """Return one name or several names as a list without duplicates."""
    return list(dict.fromkeys(as_list(names)))


def _check_choices(measures: list[str], features: list[str], regressors: list[str]) -> None:
    if not measures or not features:
        raise GazeError("Name at least one measure and one feature.")
    for name in measures:
        if name in features:
            raise GazeError(
                f"The column {name!r} cannot be both a measure and a feature. "
                "Remove it from `measures` or from `features`."
            )
    for name in regressors:
        if name not in (BASELINE, *ALL_NINE):
            raise GazeError(f"There is no regressor {name!r}. {did_you_mean(str(name), ALL_NINE)}")


def _check_folds(folds: int, split: str) -> None:
    if split not in ("sentences", "rows"):
        raise GazeError(f"The split must be 'sentences' or 'rows', not {split!r}.")
    if folds < 2:
        raise GazeError(f"Cross-validation needs at least 2 folds, not {folds}. Increase `folds`.")


def _check_measures(measures: pd.DataFrame) -> None:
    for name, values in measures.items():
        if values.nunique() < 2:
            raise GazeError(
                f"The measure {name!r} is empty or constant, so there is nothing to predict. "
                "Remove it from `measures`."
            )
        if not is_numeric_dtype(values) or values.isin([np.inf, -np.inf]).any():
            raise GazeError(
                f"The measure {name!r} has values that are not finite numbers. "
                "Replace any text or infinite values with numbers or missing values."
            )


def _check_features(features: pd.DataFrame) -> None:
    for name, values in features.items():
        unusable = values.isna() | values.isin([np.inf, -np.inf])
        if unusable.any():
            raise GazeError(
                f"The feature {name!r} is empty or infinite in {unusable.sum()} of "
                f"{len(values)} rows. Fill those values in, or leave the rows out."
            )
    if (features.nunique() < 2).all():
        raise GazeError(
            "Every feature is constant, so there is nothing to predict from. "
            "Add a feature that varies between rows."
        )


def _sentences(words: pd.DataFrame, column: str, split: str) -> pd.Series:
    """Return each row's sentence. If single rows are held out, each row counts as a sentence."""
    if split == "rows":
        return words.index.to_series()
    require(words.columns, [column])
    if words[column].isna().any():
        raise GazeError(
            f"The column {column!r} has empty values, but each row needs a sentence. "
            "Fill those values in, or leave the rows out."
        )
    return words[column]
