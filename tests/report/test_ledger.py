import pandas as pd
import pytest

from analysis.report.claims import BuiltTables, Claim
from analysis.report.ledger import build_ledger
from analysis.report.published import judge, load_paper

PAPER = load_paper("li2023")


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
    assert judge(rebuilt, printed, rule, model) == verdict


def test_with_no_tables_every_printed_value_is_listed_as_not_run():
    ledger = build_ledger(PAPER, {})
    counts = ledger["item"].value_counts()
    assert counts[["Table 2", "Table 3", "Table 6", "Figure 4"]].tolist() == [28, 24, 135, 66]
    assert set(ledger["verdict"]) == {"not run"}


def test_the_papers_own_figure_4_bears_out_its_claims():
    printed = PAPER.printed(PAPER.item("ablation")).astype({"increase": float}).assign(se=0.0)
    claims = build_ledger(PAPER, {"ablation": printed}).query("item == 'Claim' and verdict != 'not run'")
    assert len(claims) == 10
    assert "differs" not in set(claims["verdict"])


@pytest.mark.parametrize(
    ("grades", "verdict"), [([1, 1], "holds"), ([1, 0], "inconclusive"), ([1, -1], "fails"), ([], "not tested")]
)
def test_not_significant_is_not_refuted(grades, verdict):
    claim = Claim("1", "text", retest=lambda _: pd.Series(grades))
    assert claim.robustness(BuiltTables())["robustness"] == verdict
