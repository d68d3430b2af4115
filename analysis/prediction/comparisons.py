"""Measure how the prediction error depends on the type of fold, on embeddings and on features."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analysis.cache import stored
from analysis.prediction.cross_validation import Job, assess, over_sentences, run_jobs
from analysis.prediction.problem import Folds, Problem, Split
from analysis.prediction.regressors import BASELINE, settings_name

REFERENCE = "lr"
SPLITS: tuple[Split, ...] = ("rows", "sentences")


@stored
def compare_splits(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
    exact_unseen: Collection[str] = (),
) -> pd.DataFrame:
    """Score each regressor twice: with single rows held out, and with whole sentences held out.

    The training mean and linear regression are always included. No model has interactions. When
    sentences are held out, the regressors named in `exact_unseen` use the settings of Li et al.
    (2023) even if `exact` is false.

    Returns the columns `group`, `measure`, `split` and `regressor`, the scores from `assess`, and
    `settings`. The `gain` is relative to linear regression on the same folds.
    """
    regressors = list(dict.fromkeys([BASELINE, REFERENCE, *regressors]))
    jobs = _on_both_splits(problems, measures, regressors, folds, exact)
    for number, job in enumerate(jobs):
        if job.regressor in exact_unseen and job.folds.split == "sentences":
            jobs[number] = replace(job, exact=True)
    references = [replace(job, regressor=REFERENCE) for job in jobs]
    predictions = run_jobs(jobs, "regressors")
    # The jobs above include linear regression, so these predictions come from the cache.
    reference_predictions = run_jobs(references, "linear regression")

    rows = []
    for job, predicted, reference in zip(jobs, predictions, reference_predictions, strict=True):
        labels = _labels(job, of_problem=["group"])
        scores = assess(job.target, predicted, reference, job.sentences)
        rows.append(labels | scores | {"settings": settings_name(job.exact)})
    return pd.DataFrame(rows)


def embedding_gains(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Measure how much embeddings lower the error, for each problem that has embeddings.

    Each model is compared with the same model without embeddings, once with rows held out and once
    with sentences held out. No model has interactions.

    Returns the columns `group`, `embedding`, `measure`, `split` and `regressor`, and the scores
    from `assess`.
    """
    embedded = [problem for problem in problems if problem.embeddings is not None]
    jobs = _on_both_splits(embedded, measures, regressors, folds, exact)
    references = [_without_embeddings(job) for job in jobs]
    predictions = run_jobs(jobs, "with embeddings")
    reference_predictions = run_jobs(references, "without")

    rows = []
    for job, predicted, reference in zip(jobs, predictions, reference_predictions, strict=True):
        labels = _labels(job, of_problem=["group", "embedding"])
        rows.append(labels | assess(job.target, predicted, reference, job.sentences))
    return pd.DataFrame(rows)


@stored
def ablate(
    problems: Sequence[Problem],
    features: Collection[str],
    measures: Sequence[str],
    folds: Folds,
    exact: bool = False,
) -> pd.DataFrame:
    """Measure how much CatBoost's error increases when each feature is left out in turn.

    No model has interactions. If two features carry the same information, both will look useless,
    because each can replace the other.

    Returns the problem's labels, `measure`, `feature`, the `increase` in mean absolute error, and
    `settings`. The columns `se`, `low` and `high` give the standard error and the 95% confidence
    interval of the increase, from resampling sentences.
    """
    features = list(features)
    # Each key is the problem's number, the measure, and the omitted feature (None for no omission).
    jobs: dict[tuple[int, str, str | None], Job] = {}
    for (number, problem), measure in product(enumerate(problems), measures):
        whole = Job(problem, measure, "gbdt", folds, exact=exact)
        jobs[number, measure, None] = whole
        for name in problem.features.filter(features):
            jobs[number, measure, name] = replace(whole, without=[name])
    results = run_jobs(list(jobs.values()), "ablation")
    predictions = dict(zip(jobs, results, strict=True))

    rows = []
    for (number, measure, feature), job in jobs.items():
        if feature is None:
            continue
        error_with = np.abs(job.target - predictions[number, measure, None])
        error_without = np.abs(job.target - predictions[number, measure, feature])
        increase = error_without - error_with
        labels = job.problem.labels | {"measure": measure, "feature": feature}
        uncertainty = over_sentences(increase, job.sentences)
        rows.append(labels | {"increase": increase.mean()} | uncertainty)
    return pd.DataFrame(rows).assign(settings=settings_name(exact))


def _on_both_splits(
    problems: Sequence[Problem],
    measures: Sequence[str],
    regressors: Sequence[str],
    folds: Folds,
    exact: bool,
) -> list[Job]:
    return [
        Job(problem, measure, regressor, replace(folds, split=split), exact=exact)
        for problem, measure, split, regressor in product(problems, measures, SPLITS, regressors)
    ]


def _without_embeddings(job: Job) -> Job:
    return replace(job, problem=replace(job.problem, embeddings=None))


def _labels(job: Job, of_problem: Sequence[str]) -> dict[str, str]:
    labels = {name: job.problem.labels[name] for name in of_problem}
    labels["measure"] = job.measure
    labels["split"] = job.folds.split
    labels["regressor"] = job.regressor
    return labels
