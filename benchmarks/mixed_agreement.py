"""Compare the results of `fit_mixed` and lmerTest on randomly generated designs.

Usage: python -m benchmarks.mixed_agreement [N]
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

from analysis import GazeError, fit_mixed
from benchmarks.lmertest import Model, fit_in_r

FIXED = ["a", "a * b", "c + x", "a * c", "a * x + b"]
BY_UNIT = ["1 |", "1 |", "a |", "a ||", "a + b |", "a * b ||", "c |", "x |", "a + x ||"]
THIRD_UNIT = ["", "", " + (1 | block)", " + (1 | item:word)", " + (a | block)"]
SDS = [0, 0.1, 0.3, 0.6, 1.5]
SAME_OPTIMUM = 1e-5


def random_design(seed: int) -> Model:
    """Return a random data set with a model for it.

    The designs vary in size and balance, and their variances range from zero to large. Many of the
    fits are singular.
    """
    rng = np.random.default_rng(seed)
    shape = (rng.integers(8, 40), rng.integers(8, 30), rng.integers(2, 4))
    reader, item, word = np.indices(shape).reshape(3, -1)
    count = len(reader)
    rows = pd.DataFrame({"reader": reader, "item": item, "word": word})
    rows["block"] = rng.integers(0, 6, count)
    rows["a"] = (reader + item) % 2 - 0.5
    rows["b"] = rng.integers(0, 2, count)
    rows["c"] = rng.choice(["p", "q", "r"], count, p=[0.5, 0.3, 0.2])
    rows["x"] = rng.normal(1, 1, count)

    columns = np.column_stack([np.ones(count), rows["a"], rows["b"], rows["c"] == "q", rows["x"]])
    mean = columns @ rng.normal(0, 0.3, 5)
    for level in (reader, item, rows["block"], 4 * item + word):
        root = np.diag(rng.choice(SDS, 5) * [1, 0.5, 0.5, 0.5, 0.3])
        root[1:, 0] = rng.normal(0, 0.1, 4)
        effects = rng.normal(size=(level.max() + 1, 5)) @ root.T
        mean += (columns * effects[level]).sum(axis=1)

    method = rng.choice(["reml", "reml", "ml", "logistic"])
    if method == "logistic":
        rows["y"] = rng.binomial(1, expit(mean - rng.uniform(0, 2.5)))
    else:
        rows["y"] = mean + rng.normal(size=count)
    share_kept = rng.uniform(rng.choice([0.1, 0.5, 1]), 1, shape[0])
    rows = rows[rng.random(count) < share_kept[reader]]

    by_reader, by_item = rng.choice(BY_UNIT, 2)
    random = f"({by_reader} reader) + ({by_item} item){rng.choice(THIRD_UNIT)}"
    return Model(rows, f"y ~ {rng.choice(FIXED)} + {random}", str(method))


def differences(model: Model, theirs: pd.DataFrame) -> dict[str, float]:
    """Return our criterion minus R's, and the largest difference in each kind of result."""
    fit = fit_mixed(model.rows, model.formula, model.method)
    ours = fit.coefficients
    if model.method == "logistic" and (fit.singular or theirs["singular"][0]):
        # The SEs are not comparable, because only glmer treats the variances as known here.
        ours = ours.assign(se=np.nan)
    return {
        "criterion": fit.deviance - theirs["deviance"][0],
        "estimate": (ours["estimate"] - theirs["estimate"]).abs().max(),
        "se": (ours["se"] - theirs["se"]).abs().max(),
        "se, relative": (ours["se"] / theirs["se"] - 1).abs().max(),
        "df, relative": (ours["df"] / theirs["df"] - 1).abs().max(),
        "singular": fit.singular,
        "converged": fit.converged,
    }


def compare(count: int) -> pd.DataFrame:
    """Return a row of differences for each design that both programs fitted, indexed by seed."""
    models = [random_design(seed) for seed in range(count)]
    rows = {}
    for seed, (model, theirs) in enumerate(zip(models, fit_in_r(models, tight=True), strict=True)):
        if theirs is None:
            print(f"R did not fit design {seed}")
            continue
        try:
            rows[seed] = {"method": model.method} | differences(model, theirs)
        except GazeError as reason:
            print(f"We did not fit design {seed}: {reason}")
    return pd.DataFrame.from_dict(rows, orient="index")


def main(count: int) -> None:
    """Print a summary of the differences for each estimation method."""
    table = compare(count)
    for method, fits in table.groupby("method"):
        lower = fits["criterion"] < -SAME_OPTIMUM
        higher = fits["criterion"] > SAME_OPTIMUM
        print(f"\n{method}: {len(fits)} designs, {fits['singular'].sum()} singular")
        print(f"  our criterion is lower in {lower.sum()}, and higher in {higher.sum()}")
        print(f"  not converged: {(~fits['converged']).sum()}")
        same = fits.loc[~lower & ~higher, "estimate":"df, relative"]
        print(same.quantile([0.5, 0.95, 1]).to_string(float_format="{:.1e}".format))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 300)
