"""The planted effects come back out."""

import numpy as np
import pandas as pd
import pytest

from analysis.core.linear import group_effect
from analysis.core.mixed.fit import fit_mixed
from analysis.core.polynomial import cubic_fits
from analysis.core.tukey import tukey_within
from replications.li2023.simulation import PLANTED, simulate_readings


def test_the_seed_fixes_the_readings():
    pd.testing.assert_frame_equal(simulate_readings(1, 3), simulate_readings(1, 3))
    assert not simulate_readings(1, 3).equals(simulate_readings(2, 3))


def test_a_mixed_model_recovers_every_planted_effect():
    readings = simulate_readings(seed=3, readers=60)
    is_cantonese = readings["group"] == "Cantonese"
    place = readings["position"] / readings.groupby(["group", "text"])["position"].transform("max")
    planted = {
        "cantonese": is_cantonese,
        "task_specific": readings["task"] == "TSR",
        "per_syllable": readings["length"],
        "per_bit": readings["surprisal"],
        "mandarin_noun": ~is_cantonese & (readings["pos"] == "NOUN"),
        "cantonese_sentence_end": is_cantonese * (4 * place - 3).clip(lower=0),
    }
    token = readings.groupby(["group", "text", "position"]).ngroup()
    data = readings.assign(**planted, y=np.log(readings["ffd"]), token=token)
    data = data.astype(dict.fromkeys(planted, float))
    fit = fit_mixed(data, f"y ~ {' + '.join(planted)} + (1 | participant) + (1 | token)")
    for row in fit.coefficients.iloc[1:].itertuples():
        assert row.estimate == pytest.approx(getattr(PLANTED, row.term), abs=3 * row.se)
        assert row.p < 0.001
    assert fit.variances["sd"][0] == pytest.approx(PLANTED.reader_sd, rel=0.2)


def test_the_word_level_analyses_find_the_planted_pattern(example):
    middle = example.query("pos != 'NOUN' and relative_position <= 0.75")
    effects = group_effect(middle, "ffd", ["length", "surprisal"])
    assert effects["estimate"].item() == pytest.approx(PLANTED.cantonese, abs=0.06)
    nouns = tukey_within(example, "ffd").query("pos == 'NOUN'")
    assert nouns["high"].item() < 0
    ends = cubic_fits(example, "ffd").query("position == 1").set_index("group")
    assert ends.loc["Cantonese", "high"] < ends.loc["Mandarin", "low"]
