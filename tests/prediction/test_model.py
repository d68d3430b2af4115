import re

import numpy as np
import pandas as pd
import pytest

from analysis.cli import main
from analysis.prediction.ensemble import held_out_coverage
from analysis.prediction.problem import Folds
from analysis.study.experiment import Experiment
from replications.li2023.contest import contests_of, inputs
from replications.li2023.layout_features import layout_features, predict_with_layout


def page_of_text(seed=0, columns=22):
    """Ten-word sentences on lines of that many characters. A line's edge takes 80 ms off."""
    rng = np.random.default_rng(seed)
    width = rng.integers(1, 3, 1500)
    start = (np.cumsum(width) - width) % columns
    at_edge = (start == 0) | (start + width >= columns)
    pause = np.tile([0] * 9 + [2], 150)
    places = pd.DataFrame(
        {"sentence": np.arange(1500) // 10, "condition": 0, "width": width, "pause": pause}
    )
    return (
        places,
        pd.DataFrame({"ffd": 100 + 40 * width - 80 * at_edge + rng.normal(0, 15, 1500)}),
        at_edge,
    )


def test_scrambling_held_out_targets_changes_no_prediction(write_study, tmp_path):
    contest = contests_of(
        Experiment(write_study(tmp_path / "s.yaml", prediction={"layout": True}))
    )[0]
    targets, held_out = contest.targets, contest.fold_of_row(Folds()).to_numpy() == 0
    scrambled = targets.copy()
    scrambled[held_out] = 10 * np.random.default_rng(0).permutation(targets[held_out])
    first, second = (
        predict_with_layout(targets=t, held_out=held_out, **inputs(contest, "ours"))
        for t in (targets, scrambled)
    )
    pd.testing.assert_frame_equal(first, second, check_exact=True)
    assert first["tfd"].corr(targets["tfd"]) > 0.7


def test_the_layout_of_held_out_sentences_is_found_from_their_neighbours():
    places, targets, at_edge = page_of_text()
    held_out = places["sentence"] % 5 == 2
    features = layout_features(places[["width"]], targets.mask(held_out, axis="index"), places)
    assert np.corrcoef(features["layout_effect_0"][held_out], at_edge[held_out])[0, 1] < -0.8


def test_passages_are_contiguous():
    sentences = pd.Series(np.tile(np.repeat(range(10), 3), 2))
    assert Folds("passages").assign(sentences).tolist() == (sentences // 2).tolist()


@pytest.mark.parametrize("zeros", [0, 0.25])
def test_intervals_cover_eighty_per_cent_when_errors_grow_with_the_prediction(zeros):
    rng = np.random.default_rng(0)
    predicted = pd.Series(rng.uniform(20, 400, 5000))
    observed = predicted * rng.lognormal(0, 0.4, 5000) * (rng.random(5000) >= zeros)
    assert held_out_coverage(predicted, observed, np.arange(5000) % 5) == pytest.approx(
        0.8, abs=0.015
    )


def test_predict_trains_once_on_a_study_and_shades_a_page(
    tmp_path, monkeypatch, capsys, public_file
):
    public_file("lexicons/cncorpus_words.xls")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GAZE_ANALYSIS_CACHE", "cache")
    (tmp_path / "t.txt").write_text("我 看见 了 渡轮 。\n<b> 猫 喜欢 咖啡 。", encoding="utf-8")
    line = ["predict", "t.txt", "--language", "cmn", "--study", "example", "-o", "out.csv"]
    assert main([*line, "--html", "page.html"]) == 0
    words = pd.read_csv("out.csv").set_index("word")
    assert words.loc["渡轮。", "tfd"] > 1.3 * words.loc["了", "tfd"]
    assert (words["ffd_low"] <= words["ffd"]).all() and (words["ffd"] <= words["ffd_high"]).all()
    assert {"sfd", "sfd_sd", "tfd_low"} <= set(words)
    assert "&lt;b&gt;" in (page := (tmp_path / "page.html").read_text(encoding="utf-8"))
    assert "simulated" in page
    assert {path.suffix for path in tmp_path.glob("cache/predictors/*/*")} == {
        ".cbm",
        ".txt",
        ".json",
    }

    table = "item,position,word,tfd\nb,8,渡轮,1\nb,7,看见,2\nb,9,。,3\na,1,了,4\n"
    (tmp_path / "t.csv").write_text(table, encoding="utf-8")
    assert main(["predict", "t.csv", *line[2:]]) == 0
    joined = pd.read_csv("out.csv")
    assert joined.iloc[:, :4].to_csv(index=False) == table.replace("tfd", "tfd_given")
    assert joined["tfd"].isna().tolist() == [False, False, True, False]
    assert joined["tfd"].idxmax() == 0

    capsys.readouterr()
    (tmp_path / "t.txt").write_text("佢哋講嘅嘢我聽唔明。", encoding="utf-8")
    assert main(line) == 0
    assert re.match(r"Note: The text looks like Cantonese", capsys.readouterr().err)
    (tmp_path / "t.txt").write_text("This is English.")
    assert main(line) == 2
