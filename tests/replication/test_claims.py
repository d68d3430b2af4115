"""Every claim can get every verdict, in made-up worlds where the paper is right, wrong or moot."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from replications.li2023.claims import WITHIN_NOISE, BuiltTables, NotRun
from replications.li2023.ledger import CLAIMS, build_ledger, judge_claims, judge_items
from replications.li2023.paper import load_paper
from replications.li2023.section4 import CONTRAST
from replications.li2023.section6 import TRADITIONAL
from replications.li2023.summary import answer

PAPER = load_paper()
CELL = {"task": ["NR", "TSR"], "measure": ["ffd", "sfd", "tfd"]}
GROUPS = ["Mandarin", "Cantonese"]
MIXED_MODEL = {
    "errors": "mixed",
    "zeros": "kept",
    "trimmed": True,
    "frequency": "log",
    "with_pos": True,
}


def grid(**columns):
    """A row for each combination of the columns' values."""
    return pd.DataFrame(product(*columns.values()), columns=list(columns))


def with_interval(rows, value, margin):
    """The rows with that estimate, limits `margin` away from it, and a p-value that agrees."""
    p = np.where(np.abs(value) > margin, 0.001, 0.5)
    return rows.assign(estimate=value, low=value - margin, high=value + margin, p=p)


def overall_tables(size, margin, overall_without_length):
    overall = grid(**CELL, with_length=[True, False])
    differences = np.where(overall["with_length"], 0.05, overall_without_length)
    overall = with_interval(overall, size * differences, margin)

    raw_difference = 10 if size < 0 else 0  # The paper says that the raw means do not differ.
    raw_means = with_interval(grid(**CELL), raw_difference, 100 * margin)
    return {
        "linear": overall,
        "specifications": overall.assign(**MIXED_MODEL),
        "mixed": overall.query("with_length"),
        "raw_means": raw_means.assign(reference_mean=100),
    }


def word_class_tables(size, margin, nouns_with_length):
    """Mandarin's longer nouns lengthen their fixations."""
    classes = grid(**CELL, pos=["NOUN", "PRON"], with_length=[True, False])
    nouns = np.where(classes["with_length"], nouns_with_length, -0.4)
    differences = np.where(classes["pos"] == "NOUN", nouns, 0.2)
    classes = with_interval(classes, size * differences, margin)

    counts = grid(group=GROUPS, pos=["NOUN", "VERB"], length=[1, 2])
    is_typical = (counts["group"] == "Cantonese") == (counts["length"] == 1)
    return {
        "length_by_pos": counts.assign(n=np.where(is_typical, 100 + 50 * size, 100)),
        "tukey": classes.query("not with_length"),
        "pos_adjusted": classes,
        "length_shift": with_interval(grid(**CELL, pos=["all", "NOUN"]), -0.1 * size, margin),
    }


def position_tables(size, margin):
    changes = {"Mandarin": 0.1, "Cantonese": -0.3, CONTRAST: -0.4}
    ends = grid(**CELL, group=[*GROUPS, CONTRAST])
    cubic = grid(**CELL, group=GROUPS, position=[0.5, 0.75, 1.0])
    fit = size * cubic["group"].map(changes).where(cubic["position"] == 1, 0)
    return {
        "cubic": with_interval(cubic.assign(fit=fit), fit, margin),
        "curve_tests": with_interval(grid(**CELL), 0.4 * size, margin),
        "curve_difference": with_interval(grid(**CELL, position=[1.0]), -0.4 * size, margin),
        "final_quarter": with_interval(ends, size * ends["group"].map(changes), margin),
    }


def comparisons(size, margin=0.01, nouns_with_length=-0.2, overall_without_length=0):
    """The differences that the paper states, times `size`."""
    return (
        overall_tables(size, margin, overall_without_length)
        | word_class_tables(size, margin, nouns_with_length)
        | position_tables(size, margin)
    )


def figure_4(size, se, boost):
    ablation = PAPER.printed(PAPER.item("ablation")).astype({"increase": float})
    ablation.loc[ablation["feature"] == "surprisal", "increase"] += 0.004
    is_boosted = ablation["feature"].isin(TRADITIONAL) & (ablation["measure"] != "sfd")
    ablation.loc[is_boosted, "increase"] += boost
    increase = size * ablation["increase"]
    return ablation.assign(increase=increase, se=se, low=increase - 2 * se, high=increase + 2 * se)


def table_7(size):
    best = PAPER.printed(PAPER.item("best_models")).fillna({"embedding": "none"})
    best = best.astype(dict.fromkeys(["mae", "r2", "pearson", "spearman"], float))
    best.loc[best["measure"] == "ffd", "r2"] += 0.004
    best = best.assign(r2=size * best["r2"], pearson=size * best["pearson"])
    best["regressor"] = best["model"].str[:-1] if size > 0 else "lr"
    return best


def predictions(size, se=1e-4, boost=0):
    """The paper's Figure 4 and Table 7 times `size`, with two printed ties broken its way.

    `boost` lifts the traditional features for FFD and TFD, of which the paper itself has a few
    below zero.
    """
    ablation = figure_4(size, se, boost)
    best = table_7(size)
    plain_means = best[~best["with_embedding"] & best["measure"].isin(CELL["measure"])]
    splits = plain_means.assign(
        split="sentences", regressor="gbdt", r2_se=se, gain_low=size - se, gain_high=size + se
    )
    return {
        "ablation": ablation,
        "ablation_sentences": ablation,
        "best_models": best,
        "splits": splits,
    }


RIGHT = comparisons(1) | predictions(1)
WRONG = comparisons(-1) | predictions(-1)
UNCLEAR = comparisons(0, margin=5) | predictions(1, se=5)
NO_EFFECTS = comparisons(0)
WORLDS = [
    RIGHT,
    WRONG,
    UNCLEAR,
    predictions(1, boost=1),
    predictions(-1, boost=1),
    NO_EFFECTS,
    comparisons(1, nouns_with_length=0),
    comparisons(1, overall_without_length=0.04),
]


def is_impossible(test):
    try:
        test(BuiltTables(RIGHT))
    except NotRun:
        return True
    return False


def reproduction(claim, tables):
    return claim.reproduction(BuiltTables(tables))["verdict"]


def robustness(claim, tables):
    return claim.robustness(BuiltTables(tables))["robustness"]


def as_no_marks(tables):
    return {f"{name}_no_marks": table for name, table in tables.items()}


def claims_on_prediction(tables):
    return judge_claims(tables).query("section.str.contains('6')")


def answer_in(tables):
    claims = judge_claims(tables)
    printed = {name: tables[name] for name in ("ablation", "best_models")}
    ledger = build_ledger(PAPER, printed)
    items = judge_items(PAPER, printed, ledger, claims)
    return answer(PAPER, items, claims)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:50])
def test_each_claim_can_get_each_verdict(claim):
    by_papers_method = {reproduction(claim, world) for world in WORLDS}
    if is_impossible(claim.check):
        assert by_papers_method == {"not run"}
    else:
        assert "differs" in by_papers_method
        assert by_papers_method & {"exact", "close"}

    by_stricter_method = {robustness(claim, world) for world in WORLDS}
    if is_impossible(claim.retest):
        assert by_stricter_method == {"not tested"}
    else:
        assert by_stricter_method >= {"holds", "fails", "inconclusive"}


def test_only_the_readers_and_the_scores_have_no_stricter_test():
    assert sum(is_impossible(claim.retest) for claim in CLAIMS) == 6
    assert sum(is_impossible(claim.check) for claim in CLAIMS) == 3


@pytest.mark.parametrize(
    "claim", [claim for claim in CLAIMS if claim.item in ("Figure 3", "Figure 5")]
)
def test_what_goes_away_from_marks_is_confounded_and_what_stays_holds(claim):
    world = next(world for world in WORLDS if robustness(claim, world) == "holds")
    assert robustness(claim, world | as_no_marks(world)) == "holds"
    assert robustness(claim, world | as_no_marks(UNCLEAR)) == "confounded"


def test_a_fall_that_line_edges_explain_does_not_refute_the_rise():
    (claim,) = [claim for claim in CLAIMS if claim.text.startswith("Mandarin durations rise")]
    edges = {"final_quarter_edges": NO_EFFECTS["final_quarter"]}
    assert robustness(claim, WRONG) == "fails"
    assert robustness(claim, WRONG | edges) == "inconclusive"


def test_a_claim_that_differs_is_put_down_to_noise_only_if_it_is_within_noise():
    def notes(se):
        claims = claims_on_prediction(predictions(-1, se=se))
        return claims.query("item == 'Figure 4' and reproduces == 'differs'")["note"]

    assert notes(se=5).str.endswith(WITHIN_NOISE).all()
    assert notes(se=1e-4).str.endswith("unknown.").all()
    assert len(notes(se=5)) == len(notes(se=1e-4)) >= 8


def test_the_papers_own_values_bear_out_its_claims_on_prediction():
    claims = claims_on_prediction(predictions(1))
    assert set(claims["reproduces"]) == {"exact", "close"}


def test_the_answer_follows_the_verdicts():
    right = answer_in(RIGHT)
    assert "differ on nouns" in right["What holds under stricter tests"]
    assert "Figures 2, 3, 4 and 5" in right["What reproduces"]
    assert "What does not reproduce" not in right
    wrong = answer_in(WRONG)
    assert "differ on nouns" not in wrong["What holds under stricter tests"]
    assert wrong["What is in doubt"].startswith("The tests contradict")
    assert "The abstract makes 4 of them" in wrong["What does not reproduce"]


def test_the_answer_does_not_hide_the_values_that_were_not_run():
    no_embeddings = {"best_models": RIGHT["best_models"].query("not with_embedding")}
    partial = answer_in(RIGHT | no_embeddings)
    assert "the parts of Table 7 that we ran" in partial["What reproduces"]
    assert "72 of the 132 values in Table 7, which need" in partial["What we did not run"]
