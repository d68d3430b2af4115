import numpy as np
import pandas as pd
import pytest

from analysis.study.experiment import Experiment
from replications.kuribayashi2021 import findings
from replications.kuribayashi2021.likelihood import sign_flip_p
from replications.kuribayashi2021.predictive_power import (
    in_sample_gain,
    perplexity_against_power,
    predictive_power,
    unevenness,
)
from replications.levy2011.findings import shapes
from replications.levy2011.shape import shape
from replications.mathias2018.agreement import gwet_ac2


def corpus(effect, seed=0):
    """Gaze has noise of SD 30 and a curved frequency effect. `surprisal_noise` plays no part."""
    rng = np.random.default_rng(seed)
    text, position = np.indices((200, 12)).reshape(2, -1)
    rarity = rng.uniform(0, 8, len(text))
    words = pd.DataFrame(
        {
            "text": text,
            "sentence_id": text,
            "position": position,
            "relative_position": (position + 1) / 12,
        }
    )
    words["frequency"] = np.exp(8 - rarity)
    words["length"] = rng.integers(1, 9, len(text))
    words["surprisal_true"] = rng.uniform(0, 10, len(text)) + rarity / 2
    words["surprisal_noise"] = rng.uniform(0, 20, len(text))
    noise = rng.normal(0, 30, len(text))
    words["gaze"] = 200 + 0.3 * rarity**2 + effect(words["surprisal_true"]) + noise
    return words


def test_predictive_power_is_what_the_planted_effect_implies_on_shared_words():
    words = corpus(lambda bits: 6 * bits)
    words.loc[words["text"] < 20, "surprisal_noise"] = np.nan
    true, noise = predictive_power(words, "gaze").itertuples()
    assert (true.n, noise.n) == (1620, 1620)
    assert true.delta_loglik == pytest.approx(0.5 * np.log(1 + 6**2 * (100 / 12) / 30**2), abs=0.03)
    assert true.p == 1e-4
    assert true.perplexity == pytest.approx(2**7, rel=0.15)
    assert noise.p > 0.05


def test_the_sign_flip_test_by_hand():
    p = sign_flip_p(np.array([1.0, 2, 3, 4]), pd.Series(list("aabc")))
    assert p == pytest.approx(1 / 8, abs=0.01)


def test_a_linear_effect_is_told_from_a_curved_one():
    def parabola(bits):
        return 0.8 * (bits - 7) ** 2

    line, _ = shape(corpus(lambda bits: 5 * bits), "gaze")
    bent, curve = shape(corpus(parabola), "gaze")
    assert line["p"].item() > 0.05 > 0.001 > bent["p"].item()
    assert line["slope"].item() == pytest.approx(5, abs=0.5)
    is_in_band = parabola(curve["surprisal"]).between(curve["low"] - 0.5, curve["high"] + 0.5)
    assert is_in_band.mean() > 0.9


def test_the_stated_power_is_the_rate_at_which_a_square_is_found():
    """Of the corpora with the seeds 0 to 149, 58% have p < .05. That takes a minute to count."""
    tests = pd.concat(
        shape(corpus(lambda bits: 0.35 * bits**2, seed), "gaze")[0] for seed in range(10)
    )
    assert tests["power"].mean() == pytest.approx(0.58, abs=0.08)


def test_no_curve_found_is_not_called_linear_without_power():
    weak, _ = shape(corpus(lambda bits: 0.5 * bits), "gaze")
    strong, _ = shape(corpus(lambda bits: 8 * bits), "gaze")
    assert "too little power" in shapes(weak, "word means")
    assert "The power is 80% or more for gaze duration" in shapes(strong, "word means")


def test_one_very_long_word_does_not_blow_up_the_spline():
    words = corpus(lambda bits: 5 * bits)
    words["length"] = words["length"].clip(upper=6)
    words.loc[[5, 305], "length"] = [30, 16]
    tests, _ = shape(words, "gaze")
    assert abs(tests["delta_loglik"].item()) < 0.01


def test_a_broken_fit_is_no_result():
    words = corpus(lambda bits: 5 * bits)
    words.loc[5, "surprisal_true"] = 1e5
    power = predictive_power(words, "gaze")
    assert power[["delta_loglik", "p"]].isna().to_numpy().tolist() == [[True, True], [False, False]]
    sentence = findings.predictive_power(power, perplexity_against_power(power))
    assert "in 0 of 1 combinations" in sentence
    assert "broke down" in sentence


def test_unevenness_finds_a_rise_over_the_sentence():
    words = corpus(lambda bits: 0)
    words["gaze"] = np.where(words["relative_position"] > 0.8, 300, 100)
    spread, _ = unevenness(words, "gaze")
    assert spread["by_position"].tolist() == pytest.approx([1, 0, 0], abs=0.01)
    assert spread["cv"][0] == pytest.approx(200 * (3 / 16) ** 0.5 / 150, rel=1e-3)


def test_the_known_gain_on_ucl(public_file):
    public_file("ucl/all_measures.csv")
    gpt2 = in_sample_gain(Experiment("ucl").words, "gaze").query("model == 'GPT2'").iloc[0]
    expected = [1495, -7650.943, 14.945]
    assert gpt2[["n", "baseline", "gain"]].tolist() == pytest.approx(expected, abs=1e-3)


def test_meco_has_no_false_zeros(public_file):
    public_file("meco/ru.csv")
    words = Experiment("meco").words
    assert words["group"].nunique() == 11
    korean, _ = shape(words.query("group == 'Korean'"), ["gaze", "tfd"])
    assert korean["delta_loglik"].abs().max() < 0.02
    assert words.filter(regex="^surprisal").min().min() > 0
    assert words.query("position == 1").filter(regex="^surprisal").isna().all(axis=None)


@pytest.mark.parametrize("case", ["complete", "missing", "uneven scale"])
def test_ac2_agrees_with_irrcac(reference, case):
    theirs = reference("agreement").set_index("case").loc[case]
    ours = gwet_ac2(reference("agreement_data").query("case == @case")).iloc[0]
    assert ours[theirs.index].tolist() == pytest.approx(theirs.tolist(), abs=1e-8)


def test_the_seed_decides_the_folds():
    words = corpus(lambda bits: 5 * bits)

    def gains(seed):
        tests, _ = shape(words, "gaze", seed=seed)
        power = predictive_power(words, "gaze", seed=seed)
        return np.array([*tests["delta_loglik"], *power["delta_loglik"]])

    assert (gains(1) == gains(1)).all()
    assert (gains(1) != gains(2)).all()
