"""Writes agreement_data.csv and agreement.csv with irrCAC 0.4.4, installed on its own."""

import numpy as np
import pandas as pd
from irrCAC.raw import CAC

rng = np.random.default_rng(0)
tables, results = [], []
for case, (texts, raters, missing, scale) in {
    "complete": (12, 4, 0, [1, 2, 3, 4]),
    "missing": (15, 3, 0.3, [1, 2, 3, 4, 5]),
    "uneven scale": (4, 30, 0.1, [0, 1, 3]),
}.items():
    felt = rng.uniform(0, len(scale) - 1, (texts, 1)) + rng.normal(0, 0.7, (texts, raters))
    wide = pd.DataFrame(np.array(scale, float)[felt.round().clip(0, len(scale) - 1).astype(int)])
    wide = wide.mask(rng.random(wide.shape) < missing).dropna(how="all")
    estimate = CAC(wide, weights="quadratic", digits=12).gwet()["est"]
    low, high = estimate["confidence_interval"]
    results.append(
        {
            "case": case,
            "ac2": estimate["coefficient_value"],
            "se": estimate["se"],
            "low": low,
            "high": high,
        }
    )
    tables.append(
        wide.stack()
        .dropna()
        .rename_axis(["text", "rater"])
        .reset_index(name="rating")
        .assign(case=case)
    )
pd.concat(tables).to_csv("agreement_data.csv", index=False)
pd.DataFrame(results).to_csv("agreement.csv", index=False)
