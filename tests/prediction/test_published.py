"""The prediction experiment on MCFIX, against the values that Li et al. (2023) print."""

from dataclasses import replace

import pytest

from analysis import Experiment, load_study
from analysis.prediction.cross_validation import (
    Job,
    best_per_regressor,
    run_jobs,
    score,
    score_regressors,
)
from analysis.study.features import plain_problems, prediction_folds


@pytest.fixture(scope="module")
def mandarin(mcfix):
    study = load_study("mcfix")
    problem = plain_problems(Experiment(study, data=study.prediction.data))[0]
    return problem, prediction_folds(study)


def test_lightgbm_meets_table_6_for_mandarin_sfd(mandarin):
    problem, folds = mandarin
    sfd = replace(problem, targets=problem.targets[["sfd"]])
    grid = score_regressors([sfd], ["lgb"], folds)
    assert round(grid.set_index("interactions").loc[False, "mae"], 2) == 25.22
    assert best_per_regressor(grid, ["sfd"])["mae"].item() == pytest.approx(25.22, 0.005)


def test_the_forest_meets_table_6_only_with_the_task(mandarin):
    problem, folds = mandarin
    jobs = [Job(one, "tfd", "rf", folds) for one in (problem, problem.without_conditions())]
    with_task, without_task = (
        score(job.target, predicted, job.fold_of_row)["mae"]
        for job, predicted in zip(jobs, run_jobs(jobs, "forests"), strict=True)
    )
    assert with_task == pytest.approx(77.35, rel=0.02)
    assert without_task < 0.96 * 77.35


def test_the_rows_are_in_the_order_of_the_files(mandarin):
    """The file for natural reading starts at sentence 155, and the other file at sentence 1."""
    problem, _ = mandarin
    assert problem.features["task"].is_monotonic_increasing
    assert problem.sentences.iloc[0] == 154
