"""What single readers' data shows."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.report.labels import capitalised, covariate_label, display_name, measure_label, span

MOST_NAMED = 5


def readers(table: pd.DataFrame, modelled: int) -> str:
    """How many readers there are and are `modelled`, and how much they skip."""
    noun = "readers" if len(table) > 1 else "reader"
    text = f"The data has {table['words'].sum():,} readings from {len(table)} {noun}"
    if table["skip_rate"].notna().any():
        text += f", who skipped {span(table['skip_rate'].dropna(), '.0%')} of words"
    text += "."
    if modelled < len(table):
        text += f" Only {modelled} of them can enter the models."
    return text


def reliability(table: pd.DataFrame) -> str:
    """The range of split-half reliability over the measures for which it is known."""
    known = table["word_means"].dropna()
    if known.empty:
        return ""
    return f"The split-half reliability of word means is {span(known, '.2f')}."


def suspects(readers: pd.DataFrame, trials: pd.DataFrame) -> str:
    """Who deserves a look and why, and how many trials do."""
    named = [f"{row.participant} ({row.reason})" for row in readers.head(MOST_NAMED).itertuples()]
    if len(readers) > MOST_NAMED:
        named.append(f"{len(readers) - MOST_NAMED} more")
    sentences = [f"Readers to look at: {listed(named)}."] if named else []
    if len(trials):
        sentences.append(f"Trials to look at: {len(trials):,}.")
    return " ".join(sentences)


def accuracy(table: pd.DataFrame, unknown: str) -> str:
    """How well the readers of the table answered."""
    if unknown or table["accuracy"].isna().all():
        return f"Accuracy was not checked: {unknown or 'none of these readers has answers'}."
    known = table["accuracy"].dropna()
    text = f"Readers' accuracy is {known.mean():.0%} on average ({span(known, '.0%')})."
    if len(known) < len(table):
        text += f" It was not checked for the {len(table) - len(known)} without answers."
    return text


def scales(logged: Sequence[str]) -> str:
    """Which covariates enter the models as logs, if any."""
    if not logged:
        return ""
    names = capitalised(listed(map(display_name, logged)))
    verb = "enters" if len(logged) == 1 else "enter"
    return f"{names} {verb} the models as {listed(covariate_label(one, True) for one in logged)}."


def tails(shares: pd.DataFrame) -> str:
    """The share of residuals beyond three SDs, against that of a normal distribution."""
    named = listed(
        f"{row.percent_beyond:.1f}% for {measure_label(row.measure)}" for row in shares.itertuples()
    )
    return f"Of normal residuals, 0.3% would lie beyond three SDs. Here the share is {named}."
