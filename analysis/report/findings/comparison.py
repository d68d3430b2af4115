"""Write sentences about the comparison of groups on word means."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.labels import (
    adjusted_for,
    class_label,
    estimate_labels,
    how_many_and_which,
    row_label,
    row_labels,
    span,
)


def corpus_size(checks: pd.DataFrame) -> str:
    """Return sentences that count the words, the readers, and any rows with impossible values."""
    text = f"The words table has {checks['words'].sum():,} rows."
    if "fewest_readers" in checks:
        fewest = checks["fewest_readers"].min()
        most = checks["most_readers"].max()
        readers = fewest if fewest == most else f"{fewest} to {most}"
        text += f" Each is a mean over {readers} readers."
    impossible = checks["tfd_too_small"].sum() if "tfd_too_small" in checks else 0
    if impossible:
        text += (
            f" In {impossible:,} rows TFD is below FFD + SFD, which cannot be; "
            "they are left as they are."
        )
    return text


def shortest_words(shares: pd.DataFrame, by: Sequence[str]) -> str:
    """Return a sentence that gives the percentage of words of length 1 in each group."""
    parts = []
    for row in shares.to_dict("records"):
        part = f"{row['percent_length_1']:.1f}%"
        if by:
            part += f" in {row_label(row, list(by))}"
        parts.append(part)
    return f"Words of length 1 make up {listed(parts)}."


def group_effects(
    effects: pd.DataFrame,
    by: Sequence[str],
    model: str = "the linear model",
    covariates: Sequence[str] = (),
) -> str:
    """Return sentences that count and name the significant contrasts between groups."""
    if effects.empty:
        return ""
    if effects["contrast"].nunique() > 1:
        subject = "the groups differ"
        keys = ["contrast", *by, "measure"]
    else:
        subject = f"{effects['contrast'].iloc[0]} differs from zero"
        keys = [*by, "measure"]
    unknown = ""
    if effects["p"].isna().any():
        cells = listed(row_labels(effects[effects["p"].isna()], keys))
        unknown = f" The difference cannot be estimated for {cells}."
    tested = effects.dropna(subset="p")
    if tested.empty:
        return f"In {model}, the difference between the groups cannot be estimated."
    significant = estimate_labels(tested[tested["p"] < ALPHA], keys)
    where = how_many_and_which(significant, len(tested), "comparisons")
    if covariates:
        model += f", {adjusted_for(covariates)}"
    return f"In {model}, {subject} significantly in {where}.{unknown}"


def linear_effects(
    effects: pd.DataFrame,
    by: Sequence[str],
    model: str = "the word-level linear model",
    covariates: Sequence[str] = (),
) -> str:
    """Return the sentences of `group_effects` for the linear model.

    If the model was fitted both with and without word length, both results are reported.
    """
    if "with_length" not in effects or effects["with_length"].nunique() == 1:
        return group_effects(effects, by, model, covariates)
    with_length = group_effects(effects[effects["with_length"]], by, model, covariates)
    without_length = group_effects(effects[~effects["with_length"]], by, "the same without length")
    return f"{with_length} {without_length}"


def trimming(effects: pd.DataFrame) -> str:
    """Return sentences on the trimming rule and the number of words that it excludes."""
    if effects.empty:
        return ""
    trimmed = span(effects["trimmed_words"], ",.0f")
    return (
        "Log values beyond the box plot's fences, 1.5 interquartile ranges outside the quartiles "
        f"of both groups together, are left out first: {trimmed} words for each model. "
        "The last two columns give the result with those words."
    )


def word_classes(contrasts: pd.DataFrame, by: Sequence[str], method: str = "Tukey's test") -> str:
    """Return a sentence on the parts of speech that differ significantly, and in which way."""
    if contrasts.empty:
        return ""
    significant = contrasts[contrasts["p"] < ALPHA]
    significant = significant.assign(is_positive=significant["difference"] > 0)
    differences = significant.groupby(["pos", "contrast", "is_positive"])
    clauses = []
    for (pos, contrast, is_positive), rows in differences:
        groups = contrast.split(" − ")
        higher = groups[0] if is_positive else groups[-1]
        cells = listed(row_labels(rows, [*by, "measure"]))
        clauses.append(f"{class_label(pos)} are higher in {higher} for {cells}")
    result = "; ".join(clauses) or "no word class differs significantly between the groups"
    return f"By {method}, {result}."


def rare_classes(rare: pd.DataFrame) -> str:
    """Return a sentence for a caption that names the word classes that the figure leaves out."""
    if rare.empty:
        return ""
    names = listed(class_label(pos) for pos in rare["pos"].unique())
    return (
        f" The rare classes ({names}), whose intervals would set the scale, are in the table only."
    )


def bands(apart: pd.DataFrame, curves: pd.DataFrame, by: Sequence[str]) -> str:
    """Return sentences on where the groups' confidence bands do not overlap.

    The text counts those panels, and says which group is higher at the end of the sentence.
    """
    keys = [*by, "measure"]
    panels = len(curves.drop_duplicates(keys))
    parted = len(apart.drop_duplicates(keys))
    text = f"Over word position, the groups' bands part in {parted} of {panels} panels."
    at_end = apart[apart["end"] == 1].drop_duplicates([*keys, "higher"])
    if len(at_end):
        counts = at_end["higher"].value_counts()
        ends = listed(f"{group} is higher in {count}" for group, count in counts.items())
        text += f" At the sentence's end {ends}."
    return text
