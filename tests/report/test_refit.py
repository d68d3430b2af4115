"""`refit.R` gives our tests in lmerTest, for each kind of default model."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from analysis import Experiment, Report, Study, reader_effects
from analysis.report import refit
from benchmarks.designs import between_texts, patients, simulate, three_levels


@pytest.fixture
def assert_same_in_r(tmp_path, lacking):
    if not shutil.which("Rscript"):
        lacking("R is not on PATH.")

    def check(results):
        folder = tmp_path / "report"
        report = Report(out=folder)
        report.editable(refit.refit_script(results), "refit.R", "The script")
        report.private(refit.refit_rows(results), refit.ROWS_FILE)
        program = "source('refit.R'); write.csv(effects[-(1:2)], 'effects.csv')"
        run = subprocess.run(["Rscript", "-e", program], cwd=folder, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
        theirs = pd.read_csv(folder / "effects.csv").sort_values("chi2", kind="stable")
        ours = results.effects.sort_values("chi2", kind="stable")
        np.testing.assert_allclose(theirs["estimate"], ours["estimate"], atol=2e-4)
        columns = ["se", "df", "chi2"]
        np.testing.assert_allclose(theirs[columns], ours[columns], rtol=0.01)

    return check


@pytest.mark.parametrize(
    ("name", "measure", "factors"),
    [
        ("one_variable_level", "gaze", "cond"),
        ("simple_effect", "gaze", ["a", "b"]),
        ("unequal_groups", "gaze", "group"),
        ("rare_events_no_result", "regression_out", ["a", "b"]),
    ],
)
def test_the_hard_cases(case, assert_same_in_r, name, measure, factors):
    assert_same_in_r(reader_effects(case(name), measure, factors))


def test_a_condition_without_events(case, assert_same_in_r):
    random = "(1 | participant) + (1 | item)"
    rows = case("one_cell_at_floor")
    assert_same_in_r(reader_effects(rows, "regression_out", ["a", "b"], random=random))


def test_a_level_without_events(assert_same_in_r):
    rows = simulate(three_levels, 0)
    rows.loc[rows["a"] == "a2", "skipped"] = 0
    assert_same_in_r(reader_effects(rows.query("item < 15"), "skipped", "a"))


def test_a_maximal_logistic_model_of_six_texts(assert_same_in_r):
    rows = simulate(between_texts, 0, sizes=(3, 3), readers=12, words=8, last_sd=0.4)
    results = reader_effects(rows, "skipped", "a")
    assert results.models["simplified"].item() == ""
    assert_same_in_r(results)


def test_groups_with_their_own_slopes_and_a_logged_covariate(assert_same_in_r):
    rows = simulate(patients, 0)
    rows["rate"] = np.random.default_rng(0).lognormal(5, 3, 24)[rows["item"]]
    results = reader_effects(rows, "y", ["a", "b"], "rate", outcomes={"y": "number"})
    assert results.logged == ["rate"]
    assert_same_in_r(results)


def test_real_data_with_odd_names(assert_same_in_r, public_file):
    data = {
        "files": public_file("lingpsych/df_polarity.rda"),
        "long": {"names": "times", "values": "value"},
        "columns": {"single_fixation": "SFD"},
    }
    rows = Experiment(Study(title="t", data=data, measures="tfd", factors="condition")).readings
    rows["my factor`"] = rows["condition"].astype(str).map({"a": "+a", "b": '"粵\\', "c": "NA"})
    rows = rows.assign(x=np.cos(rows.index), region=rows["item"] % 2).query("item < 30")
    assert_same_in_r(reader_effects(rows, ["tfd", "rereading"], "my factor`", "x", by="region"))
