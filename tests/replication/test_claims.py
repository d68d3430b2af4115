"""Every claim can get every verdict, in made-up worlds where the paper is right, wrong or unclear."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from analysis.replication.claims import BuiltTables, NotRun
from analysis.replication.ledger import build_ledger, judge_claims, judge_items, not_run
from analysis.replication.li2023 import CLAIMS
from analysis.replication.li2023 import section4 as comparison
from analysis.replication.li2023.section6 import TRADITIONAL
from analysis.replication.published import load_paper
from analysis.replication.summary import answer

PAPER = load_paper("li2023")
CELL = {"task": ["NR", "TSR"], "measure": ["ffd", "sfd", "tfd"]}
GROUPS = ["Mandarin", "Cantonese"]


def grid(**columns):
    return pd.DataFrame(product(*columns.values()), columns=list(columns))


def with_interval(rows, value, margin):
    p = np.where(np.abs(value) > margin, 0.001, 0.5)
    return rows.assign(estimate=value, low=value - margin, high=value + margin, p=p)


def comparisons(size, margin=0.01, with_length=1, without_length=0):
    """The differences that the paper states, times `size`. Mandarin's longer nouns lengthen their fixations."""
    classes = grid(**CELL, pos=["NOUN", "PRON"], with_length=[True, False])
    nouns = np.where(classes["with_length"], -0.2 * with_length, -0.4)
    classes = with_interval(classes, size * np.where(classes["pos"] == "NOUN", nouns, 0.2), margin)
    overall = grid(**CELL, with_length=[True, False])
    overall = with_interval(
        overall, size * np.where(overall["with_length"], 0.05, 0.04 * without_length), margin
    )
    ends = grid(**CELL, group=[*GROUPS, comparison.CONTRAST])
    changes = ends["group"].map({"Mandarin": 0.1, "Cantonese": -0.3, comparison.CONTRAST: -0.4})
    cubic = grid(**CELL, group=GROUPS, position=[0.5, 0.75, 1.0])
    fit = size * (cubic["position"] == 1) * np.where(cubic["group"] == "Mandarin", 0.1, -0.3)
    counts = grid(group=GROUPS, pos=["NOUN", "VERB"], length=[1, 2])
    is_typical = (counts["group"] == "Cantonese") == (counts["length"] == 1)
    model = {
        "errors": "mixed",
        "zeros": "kept",
        "trimmed": True,
        "frequency": "log",
        "with_pos": True,
    }
    return {
        "length_by_pos": counts.assign(n=100 + 50 * size * is_typical),
        "linear": overall,
        "specifications": overall.assign(**model),
        "mixed": overall.query("with_length"),
        "raw_means": with_interval(grid(**CELL), 10 * (size < 0), 100 * margin).assign(
            reference_mean=100
        ),
        "tukey": classes.query("not with_length"),
        "pos_adjusted": classes,
        "length_shift": with_interval(grid(**CELL, pos=["all", "NOUN"]), -0.1 * size, margin),
        "cubic": with_interval(cubic.assign(fit=fit), fit, margin),
        "curve_tests": with_interval(grid(**CELL), 0.4 * size, margin),
        "curve_difference": with_interval(grid(**CELL, position=[1.0]), -0.4 * size, margin),
        "final_quarter": with_interval(ends, size * changes, margin),
    }


def predictions(size, se=1e-4, settings="exact", boost=0):
    """The paper's own Figure 4 and Table 7, or their opposites, with two printed ties broken as it reads them.

    `boost` lifts the traditional features for FFD and TFD, of which the paper itself has a few below zero.
    """
    ablation = PAPER.printed(PAPER.item("ablation")).astype({"increase": float})
    ablation["increase"] += 0.004 * (ablation["feature"] == "surprisal")
    ablation["increase"] += boost * (
        ablation["feature"].isin(TRADITIONAL) & (ablation["measure"] != "sfd")
    )
    ablation = ablation.assign(increase=size * ablation["increase"], se=se, settings=settings)
    ablation = ablation.assign(
        low=ablation["increase"] - 2 * se, high=ablation["increase"] + 2 * se
    )
    best = PAPER.printed(PAPER.item("best_models")).fillna({"embedding": "none"})
    best = best.astype(dict.fromkeys(["mae", "r2", "pearson", "spearman"], float))
    best["r2"] += 0.004 * (best["measure"] == "ffd")
    best = best.assign(r2=size * best["r2"], pearson=size * best["pearson"], settings=settings)
    best["regressor"] = best["model"].str[:-1] if size > 0 else "lr"
    splits = best.query("not with_embedding and measure in @CELL['measure']")
    splits = splits.assign(
        split="sentences", regressor="gbdt", r2_se=se, gain_low=size - se, gain_high=size + se
    )
    return {
        "ablation": ablation,
        "ablation_sentences": ablation,
        "best_models": best,
        "splits": splits,
    }


RIGHT = comparisons(1) | predictions(1)
NO_EFFECTS = comparisons(0)
WORLDS = [
    RIGHT,
    comparisons(-1) | predictions(-1),
    comparisons(0, margin=5) | predictions(1, se=5),
    predictions(1, boost=1),
    predictions(-1, boost=1),
    NO_EFFECTS,
    comparisons(1, with_length=0),
    comparisons(1, without_length=1),
]


def is_impossible(test):
    try:
        test(BuiltTables(RIGHT))
    except NotRun:
        return True
    return False


def verdicts(claim, tables):
    return claim.reproduction(BuiltTables(tables))["verdict"], claim.robustness(
        BuiltTables(tables)
    )["robustness"]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:50])
def test_each_claim_can_get_each_verdict(claim):
    reproduces, robustness = map(
        set, zip(*(verdicts(claim, world) for world in WORLDS), strict=True)
    )
    if is_impossible(claim.check):
        assert reproduces == {"not run"}
    else:
        assert "differs" in reproduces
        assert reproduces & {"exact", "close"}
    if is_impossible(claim.retest):
        assert robustness == {"not tested"}
    else:
        assert robustness >= {"holds", "fails", "inconclusive"}


def test_only_the_readers_and_the_scores_have_no_stricter_test():
    assert sum(is_impossible(claim.retest) for claim in CLAIMS) == 6
    assert sum(is_impossible(claim.check) for claim in CLAIMS) == 3


@pytest.mark.parametrize(
    "claim", [claim for claim in CLAIMS if claim.item in ("Figure 3", "Figure 5")]
)
def test_what_goes_away_from_marks_is_confounded_and_what_stays_holds(claim):
    world = next(world for world in WORLDS if verdicts(claim, world)[1] == "holds")
    for away, verdict in [(world, "holds"), (comparisons(0, margin=5), "confounded")]:
        twins = {f"{name}_no_marks": table for name, table in away.items()}
        assert verdicts(claim, world | twins)[1] == verdict


def test_a_fall_that_line_edges_explain_does_not_refute_the_rise():
    (claim,) = [claim for claim in CLAIMS if claim.text.startswith("Mandarin durations rise")]
    edges = {"final_quarter_edges": NO_EFFECTS["final_quarter"]}
    assert verdicts(claim, comparisons(-1))[1] == "fails"
    assert verdicts(claim, comparisons(-1) | edges)[1] == "inconclusive"


def test_the_fast_settings_give_no_verdict():
    claims = judge_claims(PAPER, predictions(1, settings="fast")).query("section.str.contains('6')")
    assert len(claims) == 17
    assert set(claims["reproduces"]) | set(claims["robustness"]) == {"not run", "not tested"}


def test_the_papers_own_values_bear_out_its_claims_on_prediction():
    claims = judge_claims(PAPER, predictions(1)).query("section.str.contains('6')")
    assert set(claims["reproduces"]) == {"exact", "close"}


def test_the_answer_follows_the_verdicts():
    def answer_in(tables):
        claims = judge_claims(PAPER, tables)
        printed = {name: tables[name] for name in ("ablation", "best_models")}
        ledger = build_ledger(PAPER, printed)
        return answer(judge_items(PAPER, printed, ledger, claims), claims, not_run(ledger))

    right, wrong = answer_in(RIGHT), answer_in(WORLDS[1])
    assert "nouns" in right["What holds"]
    assert "Table 7 and Figure 4 exactly" in right["What reproduces"]
    assert "nouns" not in wrong["What holds"]
    assert wrong["What does not"].startswith("It is not so that")
