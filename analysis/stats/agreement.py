"""Agreement between raters."""

import numpy as np
import pandas as pd
from scipy.stats import t

from analysis.stats.frames import ALPHA


def gwet_ac2(ratings: pd.DataFrame, subject: str = "text", rating: str = "rating") -> pd.DataFrame:
    """Gwet's AC2 with quadratic weights, from a row per rating. Raters may differ from subject to subject.

    Returns one row: `subjects`, `ac2`, `se`, `low`, `high`, and the `observed` and `chance` agreement. The scale is
    the ratings that occur. AC2 is high whenever ratings cluster, even if raters cannot tell the subjects apart.
    """
    table = pd.crosstab(ratings[subject], ratings[rating])
    counts, scale = table.to_numpy(dtype=float), table.columns.to_numpy(dtype=float)
    raters, n = counts.sum(axis=1), len(counts)
    if len(scale) < 2 or (raters > 1).sum() < 2:
        return pd.DataFrame()
    weights = 1 - (np.subtract.outer(scale, scale) / np.ptp(scale)) ** 2
    paired = raters > 1
    agreement = (counts * (counts @ weights - 1)).sum(axis=1) / (raters * (raters - 1)).clip(min=1)
    shares = counts / raters[:, None]
    chance_of = weights.sum() / (len(scale) * (len(scale) - 1)) * shares @ (1 - shares.mean(axis=0))
    observed, chance = agreement[paired].mean(), chance_of.mean()
    ac2 = (observed - chance) / (1 - chance)
    influence = (
        (agreement - chance * paired) / paired.mean() - 2 * (1 - ac2) * (chance_of - chance)
    ) / (1 - chance)
    se = np.sqrt(((influence - ac2) ** 2).sum() / (n * (n - 1)))
    margin = t.ppf(1 - ALPHA / 2, n - 1) * se
    found = {"subjects": n, "ac2": ac2, "se": se, "low": ac2 - margin, "high": min(ac2 + margin, 1)}
    return pd.DataFrame([found | {"observed": observed, "chance": chance}])
