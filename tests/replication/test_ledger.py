"""The verdicts on single printed values, and the rule for claims."""

import numpy as np
import pandas as pd
import pytest

from analysis.prediction.regressors import regressor_settings
from analysis.report.tables import lay_out
from analysis.study.sections import REGRESSORS
from replications.li2023.claims import verdict_on
from replications.li2023.ledger import build_ledger, judge_claims, judge_items
from replications.li2023.paper import judge, load_paper, rank_agreement

PAPER = load_paper()


@pytest.mark.parametrize(
    ("rebuilt", "printed", "rule", "model", "verdict"),
    [
        (36.494, "36.49", "mae", "lr", "exact"),
        (36.0, "36.70", "mae", "lr", "close"),
        (35.9, "36.70", "mae", "lr", "differs"),
        (35.0, "36.70", "mae", "gbdt", "close"),
        (0.051, "0.049", "p", "", "differs"),
        (0.0004, "0.000", "p", "", "exact"),
        (-0.002, "+0.002", "estimate", "", "differs"),
        ("gbdt+", "gbdt-", "model", "", "close"),
        (None, "1", "count", "", "not run"),
    ],
)
def test_verdicts(rebuilt, printed, rule, model, verdict):
    assert judge(rebuilt, printed, rule, {"regressor": model}) == verdict


def test_with_no_tables_every_printed_value_is_listed_as_not_run():
    ledger = build_ledger(PAPER, {})
    counts = ledger["item"].value_counts()
    assert counts[["Table 2", "Table 3", "Table 6", "Figure 4"]].tolist() == [28, 24, 135, 66]
    assert set(ledger["verdict"]) == {"not run"}


def verdicts_on_figure_4(printed, values):
    """The verdicts on those values, with intervals wide enough to hold the printed ones."""
    ours = printed.assign(increase=values, low=-1, high=3)
    return set(PAPER.compare(PAPER.item("ablation"), ours)["verdict"])


def test_a_guess_at_figure_4_earns_nothing_and_noisy_true_values_do():
    printed = PAPER.printed(PAPER.item("ablation")).astype({"increase": float})
    length_leads = np.where(printed["feature"] == "length", 1, 0.1)
    by_measure = printed["measure"].map({"ffd": 0.2, "sfd": 0.05, "tfd": 0.3})
    noisy = printed["increase"] + np.random.default_rng(0).normal(0, 0.1, 66)
    assert verdicts_on_figure_4(printed, 0.1) == {"differs"}
    assert verdicts_on_figure_4(printed, length_leads) == {"differs"}
    assert verdicts_on_figure_4(printed, by_measure) == {"differs"}
    assert "differs" not in verdicts_on_figure_4(printed, noisy)


def test_rank_agreement_by_hand():
    data = pd.DataFrame({"set": 1, "a": [1, 2, 3, 4], "b": [10, 20, 40, 30]})
    expected = {"n": 4, "rho": 0.8, "p": 4 / 24}
    assert rank_agreement(data, "a", "b", "set") == pytest.approx(expected, abs=0.01)


def test_other_embeddings_are_not_graded_and_the_fast_settings_say_so():
    target = {"group": "Mandarin", "measure": "ffd", "settings": "fast"}
    ours = pd.DataFrame(
        [
            target | {"with_embedding": False, "embedding": "none", "mae": 34.37},
            target | {"with_embedding": True, "embedding": "bert", "mae": 32.5},
        ]
    )
    compared = PAPER.compare(PAPER.item("best_models"), ours)
    graded = compared.query("verdict != 'not run'")
    assert graded[["with_embedding", "verdict"]].to_numpy().tolist() == [[False, "exact"]]
    ledger = build_ledger(PAPER, {})
    items = judge_items(PAPER, {"best_models": ours}, ledger, judge_claims({}))
    items = items.set_index("item")
    assert "faster settings than the authors'" in items.loc["Table 7", "evidence"]
    shown = lay_out(ours, ["mae"], compared=compared)
    assert [row[0].published for row in shown.rows[:2]] == ["34.37", ""]


def test_each_setting_that_differs_has_its_own_cause():
    ledger = build_ledger(PAPER, {"regressor_settings": regressor_settings(REGRESSORS)})
    differing = ledger.query("verdict == 'differs'")
    assert differing["cell"].tolist() == [
        "CatBoost, learning rate: setting",
        "MLP, hidden layer sizes: setting",
    ]
    assert ["learning rate" in note for note in differing["note"]] == [True, False]


@pytest.mark.parametrize(
    ("grades", "verdict"),
    [
        ([1, 1, 0], "holds"),
        ([1, 1, 1, 0, 0, 0], "inconclusive"),
        ([1, 1, -1], "inconclusive"),
        ([-1, -1, -1, 0, 0, 0], "inconclusive"),
        ([0, 0], "inconclusive"),
        ([-1, -1, 0], "fails"),
    ],
)
def test_half_is_no_majority_and_not_significant_is_not_refuted(grades, verdict):
    assert verdict_on(pd.Series(grades)) == verdict
