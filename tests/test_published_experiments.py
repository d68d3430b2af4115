"""Five published data sets, from their files as they are, against lmerTest and emmeans."""

from itertools import permutations

import numpy as np
import pytest

from analysis import Experiment, Study, load_study, reader_effects
from analysis.cli import main
from analysis.report.findings import effects as prose

INTERCEPTS = "(1 | participant) + (1 | item)"
DEVS = {
    "data": {
        "files": "public:devs/FD.Rda",
        "join": "public:devs/freq.txt",
        "columns": {"position": "word", "single_fixation": "SFD"},
    },
    "factors": {"sound": ["SLC", "STD", "DEV"]},
    "contrasts": {"sound": "successive"},
    "measures": ["gaze"],
}
POLARITY = {
    "files": "public:lingpsych/df_polarity.rda",
    "long": {"names": "times", "values": "value"},
    "columns": {"single_fixation": "SFD"},
}


@pytest.fixture(autouse=True)
def files(public_file):
    for name in ["devs/FD.Rda", "lingpsych/df_polarity.rda", "parafoveal/Study_1_Data.txt"]:
        public_file(name)


@pytest.fixture
def in_r(reference):
    return lambda query: reference("experiments").query(query)


def analysed(**keys):
    """What the effects page does."""
    experiment = Experiment(Study(**{"title": "t"} | keys), all_columns=False)
    study = experiment.study
    return reader_effects(
        experiment.regions(),
        study.modelled,
        list(study.factors),
        experiment.predictors,
        contrasts=study.contrasts,
        outcomes=study.outcomes,
        **experiment.model.model_dump(),
    )


def assert_equal_to(expected, results):
    columns = ["estimate", "se"]
    np.testing.assert_allclose(results.tested()[columns], expected[columns], atol=1e-4)
    np.testing.assert_allclose(results.tested()["df"], expected["df"], rtol=0.02)
    assert results.models["n"].item() == expected["n"].iloc[0]


def test_devs_with_successive_contrasts(in_r):
    results = analysed(**DEVS, model={"random": "(sound | sub) + (sound | item)"})
    expected = in_r("study == 'devs'")
    assert_equal_to(expected[:2], results)

    omnibus, ms = expected.iloc[2], expected[3:5]
    assert results.omnibus.loc[0, ["f", "df2"]].tolist() == pytest.approx(
        [omnibus["estimate"], omnibus["df"]], rel=0.01
    )
    np.testing.assert_allclose(results.tested()["ms"], ms["estimate"], atol=0.01)
    np.testing.assert_allclose(
        results.tested()["ms_high"], ms.eval("estimate + 2.012 * se"), atol=0.1
    )
    assert prose.findings(results.tested(), by=[])[0] == (
        "Gaze duration was 14 ms longer when sound was DEV than when it was STD (95% CI 4 to 25; "
        "b = 0.052, SE = 0.019, t(42.2) = 2.80, p = .008)."
    )


def test_devs_with_frequency_from_a_side_table(in_r):
    results = analysed(**DEVS, model={"fixed": "sound * Zipf", "random": INTERCEPTS})
    assert_equal_to(in_r("study == 'devs'")[5:], results)


def test_devs_from_its_fixations_has_the_authors_times():
    ours = Experiment("devs", all_columns=False)
    theirs = Experiment(Study(title="t", **DEVS)).readings
    both = ours.regions().merge(theirs, on=["participant", "item", "position"])
    assert len(both) == len(theirs)
    assert (both["tfd_x"] == both["tfd_y"]).all()
    assert (both["ffd_x"].fillna(0) == both["ffd_y"].fillna(0)).mean() > 0.99
    assert ours.answers.readers["accuracy"].mean() == pytest.approx(0.95, abs=0.001)


def test_jaeger(in_r):
    study = load_study("jaeger").model_dump(exclude_unset=True)
    slopes = "dependency * grammar * attractor"
    model = {"random": f"({slopes} || participant) + ({slopes} || item)"}
    results = analysed(**study | {"measures": ["tfd"], "model": model})
    assert_equal_to(in_r("study == 'jaeger'")[:7], results)

    # With its default tolerances, glmer stops a little short of the optimum.
    results = analysed(**study | {"measures": ["regression_out"], "model": {"random": INTERCEPTS}})
    expected = in_r("measure == 'regression_out'")
    np.testing.assert_allclose(results.tested()["estimate"], expected["estimate"], atol=2e-4)
    np.testing.assert_allclose(results.tested()["se"], expected["se"], rtol=0.011)


def test_levy_and_keller(in_r):
    results = analysed(
        data={"files": "public:lingpsych/df_levykeller13E1.rda"},
        factors=["dat", "adj"],
        measures="tfd",
        model={"random": "(dat * adj || subj) + (dat * adj || item)"},
    )
    assert_equal_to(in_r("study == 'levy_keller'"), results)


def test_parafoveal_previews_with_the_authors_filters(in_r):
    keep = {"FFD_ms": {"above": 100}, "GD_ms": {"below": 1500}, "Pre_Target_Skip": 0}
    data = {"files": "public:parafoveal/Study_1_Data.txt", "columns": {"item": "Frame"}}
    keys = {"data": data | {"keep": keep}, "factors": {"Preview": ["UNR", "COR", "SIGN"]}}
    results = analysed(**keys, measures="gaze", model={"random": "(1 | Participant) + (1 | Frame)"})
    assert_equal_to(in_r("study == 'parafoveal'"), results)

    trials = Experiment(Study(title="t", measures="gaze", **keys)).sample.trials_left_out()
    counts = trials.pivot_table("count", "step", "condition", sort=False)
    assert counts.loc["came in"].tolist() == [800, 800, 800]
    assert counts.sum(axis="columns").loc[["FFD_ms is empty", "kept"]].tolist() == [91, 1877]


def test_polarity_does_not_depend_on_the_order_of_levels():
    found = []
    for levels in list(permutations("abc"))[::2]:
        results = analysed(
            data=POLARITY,
            factors={"condition": list(levels)},
            contrasts={"condition": "pairwise"},
            measures="rereading",
        )
        tests = results.tested().sort_values(["measure", "p"])[["se", "p", "p_adjusted"]]
        found.append([*tests.to_numpy().ravel(), *results.omnibus["p"]])
    assert results.models["measure"].tolist() == ["rereading_probability", "rereading_duration"]
    np.testing.assert_allclose(found[1:], [found[0]] * 2, rtol=1e-3)


@pytest.mark.parametrize(
    ("file", "factors", "measures", "trials"),
    [
        ("lingpsych/df_polarity.rda", ["condition"], ["ffd", "gaze", "go_past", "tfd"], 1560),
        ("lingpsych/df_dillonrep.rda", ["cond"], ["gaze", "tfd"], 8628),
        ("parafoveal/Study_1_Data.txt", [], ["ffd", "gaze", "tfd"], 2400),
    ],
)
def test_init_writes_a_study_that_loads(file, factors, measures, trials, public_file, tmp_path):
    assert main(["init", str(public_file(file)), "-o", str(tmp_path / "s.yaml")]) == 0
    experiment = Experiment(tmp_path / "s.yaml")
    assert (list(experiment.study.factors), experiment.study.measures) == (factors, measures)
    assert len(experiment.readings) == trials
