"""Compare our fast regressor settings with the settings of Li et al. (2023), on MCFIX.

This takes about half an hour.

Usage: python -m benchmarks.fast_settings
"""

from dataclasses import replace

import pandas as pd

from analysis import Experiment, load_study
from analysis.core.schema import FEATURES
from analysis.prediction.comparisons import ablate, compare_splits
from analysis.prediction.cross_validation import score_regressors
from analysis.study.features import plain_problems, prediction_folds
from replications.li2023.claims import BuiltTables
from replications.li2023.ledger import CLAIMS
from replications.li2023.paper import load_paper, rank_agreements

STUDY = load_study("mcfix")
MEASURES = STUDY.graded_measures
REGRESSORS = STUDY.prediction.regressors


def tables(exact: bool) -> BuiltTables:
    """Return the tables of the prediction pages, with the exact or the fast settings.

    The grid of regressors predicts only the means (not the SDs), and uses only the first surprisal.
    """
    earlier = plain_problems(Experiment(STUDY, data=STUDY.prediction.data))
    release = plain_problems(Experiment(STUDY))
    means = [replace(problem, targets=problem.targets[MEASURES]) for problem in earlier]
    rows = prediction_folds(STUDY, "rows")
    sentences = prediction_folds(STUDY, "sentences")
    return BuiltTables(
        splits=compare_splits(release, MEASURES, REGRESSORS, sentences, exact),
        ablation=ablate(earlier, FEATURES, MEASURES, rows, exact),
        ablation_sentences=ablate(release, FEATURES, MEASURES, sentences, exact),
        regressor_grid=score_regressors(means, REGRESSORS, rows, exact),
    )


def compare_errors(fast: pd.DataFrame, exact: pd.DataFrame, by: list[str]) -> None:
    """Print the lowest and highest percentage by which the fast MAE exceeds the exact MAE."""
    percent = 100 * (fast["mae"] / exact["mae"] - 1)
    print(percent.groupby([exact[name] for name in by]).agg(["min", "max"]).round(1), "\n")


def describe_figure_4(name: str, tables: BuiltTables) -> None:
    """Print how well the ablation results match the values and ranks of the paper's Figure 4."""
    paper = load_paper()
    item = paper.item("ablation")
    compared = paper.compare(item, tables["ablation"])
    print(name, compared["verdict"].value_counts().to_dict())
    print(rank_agreements(item, compared).round(2), "\n")


if __name__ == "__main__":
    fast = tables(exact=False)
    exact = tables(exact=True)
    compare_errors(fast["regressor_grid"], exact["regressor_grid"], ["regressor", "interactions"])
    compare_errors(fast["splits"], exact["splits"], ["regressor", "split"])

    gaps = (fast["ablation"]["increase"] - exact["ablation"]["increase"]).abs()
    print(f"Figure 4's values differ by {gaps.mean():.2f} ms on average, at most {gaps.max():.2f}")
    describe_figure_4("fast", fast)
    describe_figure_4("exact", exact)
    for claim in CLAIMS:
        if claim.item == "Figure 4":
            own = [claim.reproduction(side)["verdict"] for side in (fast, exact)]
            stricter = [claim.robustness(side)["robustness"] for side in (fast, exact)]
            print(claim.text, own, stricter)
