"""What the analyses of surprisal and of ratings show."""

import pandas as pd

from analysis.labels import listed, measure_label, row_label, span
from analysis.stats.frames import ALPHA

CELL = ["group", "measure"]


def predictive_power(power: pd.DataFrame, ranks: pd.DataFrame) -> str:
    sound = power.dropna(subset="p")
    if sound.empty:
        return _broken(power)
    text = (
        f"Surprisal improves the prediction of held-out reading times significantly in {(sound['p'] < ALPHA).sum()} of "
        f"{len(sound)} combinations of group, measure and model. The gain is "
        f"{span(sound['delta_loglik'], '.3f')} nats per word."
    )
    if len(ranks):
        agree = (ranks["lowest_perplexity"] == ranks["most_power"]).sum()
        text += (
            f" The model with the lowest perplexity is the most predictive in {agree} of {len(ranks)} cases; "
            f"lower perplexity goes with more power in {(ranks['rho'] < 0).sum()}."
        )
    return f"{text} {_broken(power)}".strip()


def unevenness(table: pd.DataFrame, measure: str) -> str:
    time, surprisal = table[table["variable"] == measure], table[table["variable"] != measure]
    parts = [
        f"{name} accounts for {span(time[column], '.1%')} of the variance in {measure_label(measure)} and "
        f"{span(surprisal[column], '.1%')} of that in surprisal"
        for column, name in {
            "by_position": "Position in the sentence",
            "by_pos": "part of speech",
        }.items()
        if column in table
    ]
    return f"{'; '.join(parts)}."


def shapes(tests: pd.DataFrame, unit: str) -> str:
    sound = tests.dropna(subset="p")
    if sound.empty:
        return _broken(tests)
    curved = [row_label(row, CELL) for row in sound[sound["p"] < ALPHA].to_dict("records")]
    return (
        f"For {unit}, a bit of surprisal costs {span(sound['slope'], '.1f')} ms. A spline predicts held-out sentences "
        f"significantly better than a straight line in {len(curved) or 'none'} of {len(sound)} comparisons"
        f"{': ' + listed(curved) if curved else ''}. Where it does not, a slight curve may still have been missed. "
        f"{_broken(tests)}"
    ).strip()


def _broken(tests: pd.DataFrame) -> str:
    cells = [
        row_label(row, CELL)
        for row in tests[tests["p"].isna()].drop_duplicates(CELL).to_dict("records")
    ]
    return (
        f"A fit broke down on held-out sentences, and is not counted, for {listed(cells)}."
        if cells
        else ""
    )


def ratings(scores: pd.DataFrame) -> list[str]:
    sentences = []
    for split, name in {
        "readers": "new readers",
        "texts": "new texts",
        "both": "new readers of new texts",
    }.items():
        rows = scores[scores["split"] == split]
        constant, models = rows[rows["model"] == "constant"], rows[rows["model"] != "constant"]
        if len(models):
            better = [
                f"the {row.model} on {row.features}"
                for row in models[models["gain_low"] > 0].itertuples()
            ]
            sentences.append(
                f"For {name}, RMSE is {span(models['rmse'], '.2f')}, against {constant['rmse'].item():.2f} for the "
                f"training mean, and kappa is {span(models['qwk'].fillna(0), '.2f')}. Clearly better than the mean: "
                f"{listed(better) if better else 'no model'}."
            )
    return sentences


def missing_features(present: list[str], groups: dict[str, list[str]]) -> str:
    absent = [
        name.replace("_", " ") for names in groups.values() for name in names if name not in present
    ]
    return f"The data gives {len(present)} features." + f" Not available: {listed(absent)}." * bool(
        absent
    )


def agreement(table: pd.DataFrame) -> str:
    return "".join(
        f"Raters agree with an AC2 of {row.ac2:.2f} (95% interval {row.low:.2f} to {row.high:.2f}) "
        f"over {row.subjects} texts."
        for row in table.itertuples()
    )
