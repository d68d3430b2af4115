"""What the word-level comparison shows."""

from collections.abc import Sequence

import pandas as pd

from analysis.labels import class_label, listed, p_label, row_label, signed, span
from analysis.stats.frames import ALPHA


def corpus_size(checks: pd.DataFrame) -> str:
    text = f"The words table has {checks['words'].sum():,} rows."
    if "fewest_readers" in checks:
        fewest, most = checks["fewest_readers"].min(), checks["most_readers"].max()
        text += (
            f" Each is a mean over {fewest if fewest == most else f'{fewest} to {most}'} readers."
        )
    if impossible := checks.get("tfd_too_small", pd.Series()).sum():
        text += f" In {impossible:,} rows TFD is below FFD + SFD, which cannot be; they are left as they are."
    return text


def shortest_words(shares: pd.DataFrame, by: Sequence[str]) -> str:
    parts = [
        f"{row['percent_length_1']:.1f}%" + (f" in {row_label(row, list(by))}" if by else "")
        for row in shares.to_dict("records")
    ]
    return f"Words of length 1 make up {listed(parts)}."


def group_effects(effects: pd.DataFrame, by: Sequence[str], model: str = "the linear model") -> str:
    """How many of the contrasts are significant, and which."""
    if effects.empty:
        return ""
    several = effects["contrast"].nunique() > 1
    keys = [*["contrast"] * several, *by, "measure"]
    found = [
        f"{row_label(row, keys)} ({signed(row['estimate'])}, {p_label(row['p'])})"
        for row in effects[effects["p"] < ALPHA].to_dict("records")
    ]
    subject = "the groups differ" if several else f"{effects['contrast'].iloc[0]} differs from zero"
    count = f"{len(found) or 'none'} of {len(effects)} comparisons"
    return f"In {model}, {subject} significantly in {count}{': ' + listed(found) if found else ''}."


def linear_effects(
    effects: pd.DataFrame, by: Sequence[str], model: str = "the word-level linear model"
) -> str:
    if effects.empty or effects["with_length"].nunique() == 1:
        return group_effects(effects, by, model)
    adjusted = group_effects(effects[effects["with_length"]], by, model)
    return f"{adjusted} {group_effects(effects[~effects['with_length']], by, 'the same without length')}"


def trimming(effects: pd.DataFrame) -> str:
    if effects.empty:
        return ""
    return (
        "Log values beyond the box plot's fences, 1.5 interquartile ranges outside the quartiles of both groups "
        f"together, are left out first: {span(effects['trimmed_words'], ',.0f')} words for each model. "
        "The last two columns give the result with those words."
    )


def word_classes(contrasts: pd.DataFrame, by: Sequence[str], method: str = "Tukey's test") -> str:
    if contrasts.empty:
        return ""
    significant = contrasts[contrasts["p"] < ALPHA]
    found = []
    for (pos, contrast, is_positive), rows in significant.groupby(
        ["pos", "contrast", significant["difference"] > 0]
    ):
        longer = contrast.split(" − ")[0 if is_positive else -1]
        cells = listed(row_label(row, [*by, "measure"]) for row in rows.to_dict("records"))
        found.append(f"{class_label(pos)} are higher in {longer} for {cells}")
    return f"By {method}, {'; '.join(found) or 'no word class differs between the groups'}."


def rare_classes(rare: pd.DataFrame) -> str:
    if rare.empty:
        return ""
    names = listed(class_label(pos) for pos in rare["pos"].unique())
    return (
        f" The rare classes ({names}), whose intervals would set the scale, are in the table only."
    )


def bands(apart: pd.DataFrame, curves: pd.DataFrame, by: Sequence[str]) -> str:
    keys = [*by, "measure"]
    panels = len(curves.drop_duplicates(keys))
    at_end = apart[apart["end"] == 1].drop_duplicates([*keys, "higher"])["higher"].value_counts()
    ends = [f"{group} is higher in {count}" for group, count in at_end.items()]
    text = f"Over word position, the groups' bands part in {len(apart.drop_duplicates(keys))} of {panels} panels."
    return text + (f" At the sentence's end {listed(ends)}." if ends else "")
