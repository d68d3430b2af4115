"""Write the result of a power analysis as sentences for a preregistration."""

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import require_frame
from analysis.effects.power import ENOUGH, size_columns, smallest_sample
from analysis.report.labels import effect_label, formula_label, signed

NOUNS = {"participant": "participants", "subject": "participants", "subj": "participants"}
NOUNS |= {
    "reader": "participants",
    "item": "items",
    "text": "texts",
    "word": "words",
    "token": "words",
}


def preregistration(curve: pd.DataFrame, target: float = ENOUGH, measure: str = "") -> str:
    """Describe a power analysis and the sample that it supports, for a preregistration.

    Parameters
    ----------
    curve : DataFrame
        The result of `power`.
    target : float
        The power that is enough.
    measure : str, optional
        The name of the dependent variable in words, such as "gaze duration".

    Returns
    -------
    str
        A paragraph on the simulation and on the smallest sample that reached the target. If no
        sample reached it, the paragraph says so, and gives the highest power.

    Examples
    --------
    >>> import analysis
    >>> design = analysis.planned_design({"font": ["plain", "bold"]})
    >>> sizes = {"participant": [60], "item": [40]}
    >>> curve = analysis.power(design, "font", ms=30, sizes=sizes, repeats=20)
    >>> "60 participants and 40 items" in analysis.preregistration(curve)
    True
    """
    require_frame(curve, ["repeats", "alpha", "assumptions", "test", "formula", "term", "effect"])
    conclusion = sample_size(curve, target, measure)
    row = curve.iloc[0]
    alpha = f"{row['alpha']:.3g}".removeprefix("0")
    return (
        f"We estimated power by simulating {row['repeats']:,} experiments for each sample size, "
        "each with newly drawn random effects. The conditions were balanced, and any groups had "
        f"equal sizes. We assumed {row['assumptions']}. Each experiment "
        f"was analysed by {row['test']}, two-sided at α = {alpha}. The model was "
        f"{formula_label(row['formula'])}. {conclusion}"
    )


def sample_size(curve: pd.DataFrame, target: float = ENOUGH, measure: str = "") -> str:
    """Return sentences on the smallest sample that reached the target, or on the best sample."""
    enough = smallest_sample(curve, target)
    row = enough.iloc[0] if len(enough) else curve.iloc[curve["power"].argmax()]
    counts = [
        f"{row[name]:,} {NOUNS.get(name.lower(), f'levels of {name}')}"
        for name in size_columns(curve)
    ]
    sample = listed(counts)
    share = f"{row['power']:.1%} (95% CI {row['low']:.1%} to {row['high']:.1%})"
    if row["effect"] == 0:
        return f"With no true effect and {sample}, the false-positive rate was {share}."

    where = f" in {measure}" if measure else ""
    effect = f"an effect of {_size(row)}{where} for “{effect_label(row['term'])}”"
    if enough.empty:
        text = (
            f"None of the samples that we tried had {target:.0%} power to detect {effect}. The "
            f"highest power was {share}, with {sample}."
        )
    else:
        text = f"With {sample}, the power to detect {effect} was {share}."
        if len(curve) > 1:
            text += f" Of the samples that we tried, this was the smallest to reach {target:.0%}."
        if row["low"] < target:
            text += f" The interval includes {target:.0%}, so this sample may be just too small."
    if row["failed"]:
        text += f" The {row['failed']:,} fits that failed were counted as not significant."
    return text


def _size(row: pd.Series) -> str:
    per = f" per {row['per']}" if row["per"] else ""
    for column, unit in [("ms", "ms"), ("points", "percentage points")]:
        if pd.notna(row[column]):
            return f"{signed(row[column], '.4g').removeprefix('+')} {unit}{per}"
    return f"b = {signed(row['effect'], '.3g').removeprefix('+')}{per}"
