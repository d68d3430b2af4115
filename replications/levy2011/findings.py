"""Write the sentences that report the shape of the effect of surprisal."""

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.findings.robustness import ENOUGH_POWER
from analysis.report.labels import (
    how_many_and_which,
    span,
    target_labels,
    units_of,
)
from replications.kuribayashi2021.findings import (
    broken_fits,
)


def shapes(tests: pd.DataFrame, unit: str) -> str:
    """Describe the slope of reading time on surprisal, and where a curve beats a straight line."""
    sound = tests.dropna(subset="p")
    if sound.empty:
        return broken_fits(tests)
    slopes = [
        f"reading time by {span(rows['slope'], '.1f', sign='+')} ms"
        if measure_unit == "ms"
        else f"the fixation count by {span(rows['slope'], '.3f', sign='+')}"
        for measure_unit, rows in sound.groupby(units_of(sound), sort=False)
    ]
    curved = target_labels(sound[sound["p"] < ALPHA], tests)
    where = how_many_and_which(curved, len(sound), "comparisons")
    text = (
        f"For {unit}, adjusted for frequency, length and the word before, each bit of surprisal "
        f"changes {listed(slopes)}. "
        "A spline predicts held-out sentences significantly better than a straight line in "
        f"{where}."
    )
    return " ".join(filter(None, [text, _power_to_find_a_curve(sound), broken_fits(tests)]))


def _power_to_find_a_curve(tests: pd.DataFrame) -> str:
    straight = tests[tests["p"] >= ALPHA]
    if straight.empty:
        return ""
    text = (
        "Where it finds no curve, the test would have caught a time that rises with the square of "
        f"surprisal in {span(straight['power'], '.0%')} of simulations."
    )
    strong = target_labels(straight[straight["power"] >= ENOUGH_POWER], tests)
    if not strong:
        return f"{text} That is too little power to say that the effect is linear."
    return (
        f"{text} The power is {ENOUGH_POWER:.0%} or more for {listed(strong)}, which speaks "
        "against so strong a curve there, but not against a slighter one."
    )
