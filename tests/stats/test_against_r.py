"""The MCFIX comparison, against reference/reference.R and the paper."""

import numpy as np
import pytest

from analysis.core.describe import data_checks, describe, noise_ceiling
from analysis.core.frames import with_logs
from analysis.core.linear import group_effect
from analysis.core.polynomial import cubic_fits
from analysis.core.tukey import tukey_within
from analysis.robustness.specifications import along_text, mixed_effect
from replications.li2023.paper import load_paper

MEASURES = ["ffd", "sfd", "tfd"]
COVARIATES = ["frequency", "pos", "length"]


def assert_agree(ours, theirs, keys, **tolerances):
    both = theirs.merge(ours, on=["task", "measure", *keys], suffixes=("_r", ""), validate="1:1")
    assert len(both) == len(theirs)
    for column, tolerance in tolerances.items():
        np.testing.assert_allclose(
            both[column], both[f"{column}_r"], rtol=0, atol=tolerance, err_msg=column
        )


def test_table_2_is_exact(mcfix):
    paper = load_paper()
    ours = describe(mcfix, MEASURES, ["task", "group"])
    compared = paper.compare(paper.item("descriptives"), ours)
    assert compared["verdict"].tolist() == ["exact"] * 28


@pytest.mark.parametrize(("trim", "name"), [(True, "linear"), (False, "linear_untrimmed")])
def test_linear(mcfix, reference, trim, name):
    ours = group_effect(mcfix, MEASURES, COVARIATES, "task", trim=trim, length="length")
    assert_agree(ours, reference(name), ["with_length"], n=0, estimate=1e-6, se=1e-6, p=1e-6)


def test_trimmed_table_3_is_exact_but_for_two_estimates(mcfix):
    paper = load_paper()
    ours = group_effect(mcfix, MEASURES, COVARIATES, "task", trim=True, length="length")
    compared = paper.compare(paper.item("linear"), ours)
    inexact = compared.query("verdict != 'exact'")[["task", "measure", "column"]]
    assert inexact.to_numpy().tolist() == [["NR", "ffd", "estimate"]] * 2


def test_tukey(mcfix, reference):
    ours = tukey_within(mcfix, MEASURES, by="task")
    theirs = reference("tukey")  # Mandarin minus Cantonese, as in the paper.
    theirs = theirs.assign(
        difference=-theirs["difference"], low=-theirs["high"], high=-theirs["low"]
    )
    assert set(ours["contrast"]) == {"Cantonese − Mandarin"}
    assert_agree(ours, theirs, ["pos"], difference=1e-6, low=1e-4, high=1e-4, p=1e-4)


def test_cubic(mcfix, reference):
    ours = cubic_fits(mcfix, MEASURES, "task")
    assert_agree(ours, reference("cubic"), ["group", "position"], fit=1e-6, low=1e-6, high=1e-6)


def test_mixed(mcfix, reference):
    ours = mixed_effect(with_logs(mcfix, "frequency"), MEASURES, COVARIATES, "task")
    columns = ["estimate", "se", "p", "sd_sentence", "sd_word", "sd_residual", "reml"]
    assert_agree(ours, reference("mixed"), [], df=0.5, **dict.fromkeys(columns, 1e-4))


def test_the_effect_reverses_halfway(mcfix):
    halves = along_text(mcfix.query("task == 'NR'"), "sfd", COVARIATES, (), "group", parts=2)
    assert halves["estimate"].tolist() == pytest.approx([0.15, -0.14], abs=0.03)


def test_checks_of_the_data(mcfix):
    checks = data_checks(mcfix, MEASURES).iloc[0]
    assert (checks["words"], checks["fewest_readers"], checks["most_readers"]) == (17_977, 14, 15)
    assert noise_ceiling(mcfix, "ffd", ["group", "task"])["ceiling"].between(0.68, 0.75).all()
