"""Write sentences on how firm the results are: the evidence for nulls, and influential readers."""

from collections.abc import Sequence

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.report.findings.effects import Row, effect_name, subject_of
from analysis.report.labels import capitalised, p_label, signed

UNITS = {"ms": " ms", "points": " percentage points"}
KINDS = {"ms": "durations", "points": "probabilities"}
MOST_NAMED = 3
CLEAR_EVIDENCE = 3  # The usual threshold for a Bayes factor.


def nulls(table: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return a paragraph for each effect of `Effects.nulls`, on the sizes that are ruled out."""
    if table.empty:
        return []
    paragraphs = []
    tests = table.drop_duplicates([*by, "measure", "effect"])
    is_exploratory = ~tests.get("is_primary", pd.Series(True, tests.index))
    parts = tests.groupby([is_exploratory, "effect"], sort=False)
    for _, rows in sorted(parts, key=lambda part: part[0][0]):
        first = rows.to_dict("records")[0]
        when = " after correction" if (rows["p"] < ALPHA).any() else ""
        claim = f"the effect “{effect_name(first)}” was not reliable{when} in {_models(rows, by)}."
        sentences = [capitalised(_role(first) + claim)]
        for unit, own in rows.groupby("unit"):
            which = f"for {KINDS[str(unit)]}, " if rows["unit"].nunique() > 1 else ""
            sentences.append(capitalised(which + _ruled_out(own)))
        bounded = rows.dropna(subset="p_equivalence")
        is_equivalent = bounded["p_equivalence"] < ALPHA
        for own, verdict in [
            (bounded[is_equivalent], "The effect is reliably smaller than"),
            (bounded[~is_equivalent], "The data cannot rule out an effect of"),
        ]:
            if len(own):
                bounds = [
                    f"{_bound(row)} in {subject_of(row, by)} ({_equivalence(row)})"
                    for row in own.to_dict("records")
                ]
                sentences.append(f"{verdict} {listed(bounds)}.")
        paragraphs.append(" ".join(sentences))
    return paragraphs


def bayes_factors(table: pd.DataFrame, by: Sequence[str]) -> str:
    """Return sentences that count the nulls whose Bayes factor is clear under every prior."""
    ranges = table.groupby([*by, "measure", "effect"], observed=True)["bf01"].agg(["min", "max"])
    for_null = int((ranges["min"] > CLEAR_EVIDENCE).sum())
    for_effect = int((ranges["max"] < 1 / CLEAR_EVIDENCE).sum())
    counts = {
        "clearly favour no effect": for_null,
        "clearly favour an effect": for_effect,
        "are inconclusive": len(ranges) - for_null - for_effect,
    }
    parts = [
        f"{verdict} in {count} {'test' if count == 1 else 'tests'}"
        for verdict, count in counts.items()
        if count
    ]
    return (
        f"The Bayes factors {listed(parts)}. We call the evidence clear if it is over "
        f"{CLEAR_EVIDENCE} to 1 under every prior."
    )


def influence(tested: pd.DataFrame, refits: pd.DataFrame, by: Sequence[str]) -> list[str]:
    """Return a summary, and a paragraph for each test whose verdict one reader or item changes."""
    keys = [*by, "measure", "effect"]
    own = dict(list(refits.groupby(keys, observed=True)))
    checked = [
        (row, own[key])
        for row in tested.to_dict("records")
        if (key := tuple(row[name] for name in keys)) in own
    ]
    findings = [(row, its) for row, its in checked if row["p_adjusted"] < ALPHA]
    fragile = [(row, its) for row, its in findings if its["changes_verdict"].any()]
    if not findings:
        summary = "no effect is significant, so no finding depends on one reader or item."
    elif not fragile:
        summary = "every significant effect stays significant without any one reader or item."
    else:
        verb = "depends" if len(fragile) == 1 else "depend"
        share = f"{len(fragile)} of {len(findings)}"
        summary = f"of the significant effects, {share} {verb} on a single reader or item."
    if tested["chi2"].notna().any():
        summary = f"likelihood-ratio tests were not checked. Apart from those, {summary}"
    paragraphs = [
        capitalised(summary),
        *(_changed(row, its, by, "is no longer significant") for row, its in fragile),
    ]
    for row, its in checked:
        if row["p_adjusted"] >= ALPHA and its["changes_verdict"].any():
            paragraphs.append(_changed(row, its, by, "is not significant, but becomes so"))
    return paragraphs


def shrinkage(tested: pd.DataFrame, refits: pd.DataFrame, by: Sequence[str]) -> str:
    """Return a line for each significant effect, on the reader or item that adds most to it."""
    lines = []
    findings = tested[tested["p_adjusted"] < ALPHA]
    for row in findings.to_dict("records"):
        keys = pd.Series({name: row[name] for name in [*by, "measure", "effect"]})
        exact = refits[refits["is_exact"] & refits[keys.index].eq(keys).all(axis="columns")]
        exact = exact.dropna(subset="shift")
        if len(exact):
            worst = exact.iloc[(exact["shift"] * row["estimate"]).argmin()].to_dict()
            lines.append(
                f"{_the_effect(row, by)} shrinks most without {_who(worst)}, from {_size(row)} to "
                f"{_size(worst)}{_per(row)} ({_corrected(row, worst)})."
            )
    return "\n".join(lines)


def extreme_readers(own: pd.DataFrame, by: Sequence[str]) -> str:
    """Return a line for each effect, on its reader who lies farthest outside the other readers.

    A reader is named if their own effect is over three interquartile ranges beyond the quartiles.
    """
    sizes = own.groupby([*by, "measure", "effect"], observed=True)["size"]
    lower, median, upper = (sizes.transform("quantile", share) for share in (0.25, 0.5, 0.75))
    beyond = pd.concat([own["size"] - upper, lower - own["size"]], axis=1).max(axis=1)
    own = own.assign(distance=beyond / (upper - lower), median=median)[upper > lower]
    far = own[own["distance"] > 3].sort_values("distance", ascending=False, kind="stable")
    farthest = far.drop_duplicates("effect")[["effect", "participant"]]
    lines = []
    for _, rows in far.sort_index().merge(farthest).groupby("effect", sort=False):
        rows = rows.nlargest(MOST_NAMED, "distance").sort_index()
        first, *_ = records = rows.to_dict("records")
        sizes = listed(_in_unit(row["size"], row["unit"]) for row in records)
        medians = listed(_in_unit(row["median"], row["unit"]) for row in records)
        lines.append(
            f"Reader {first['participant']} stands out in the effect of “{effect_name(first)}” on "
            f"{_models(rows, by)}, with {sizes}{_per(first)}. The median reader has {medians}."
        )
    return "\n".join(lines)


def _in_unit(size: float, unit: str) -> str:
    return signed(size, ".0f" if abs(size) >= 10 else ".2g") + UNITS.get(unit, "")


def _per(row: Row) -> str:
    return " per unit" if row["sd"] != 1 else ""


def _changed(row: Row, refits: pd.DataFrame, by: Sequence[str], verdict: str) -> str:
    changed = refits[refits["changes_verdict"]]
    exact = changed[changed["is_exact"]]
    exact = exact.sort_values("p_adjusted", ascending=row["p_adjusted"] >= ALPHA).head(MOST_NAMED)
    names = [
        f"{_who(one)} ({_size(one)}, {_corrected(row, one)})" for one in exact.to_dict("records")
    ]
    effect = f"{_the_effect(row, by)} ({_size(row)}{_per(row)}, {_corrected(row, row)})"
    text = f"{effect} {verdict} without {' or '.join(names) or 'a single reader or item'}."
    if len(changed) > len(exact):
        about = "" if changed["is_exact"].all() else "about "
        text += f" The verdict changes in {about}{len(changed)} of the {len(refits)} refits."
    return text


def _the_effect(row: Row, by: Sequence[str]) -> str:
    return capitalised(f"{_role(row)}the effect of “{effect_name(row)}” on {subject_of(row, by)}")


def _role(row: Row) -> str:
    if "is_primary" not in row:
        return ""
    return f"in the {'primary' if row['is_primary'] else 'exploratory'} analysis, "


def _who(row: Row) -> str:
    return f"{row['unit']} {row['left_out']}"


def _size(row: Row) -> str:
    for column, unit in UNITS.items():
        if pd.notna(row[column]):
            return signed(row[column], ".1f" if abs(row[column]) >= 1 else ".2g") + unit
    return f"b = {signed(row['estimate'], '.3g')}" if pd.notna(row["estimate"]) else "no estimate"


def _corrected(full: Row, row: Row) -> str:
    if pd.isna(row["p_adjusted"]):
        return "no test"
    label = p_label(row["p_adjusted"])
    return f"corrected {label}" if full["corrected_over"] > 1 else label


def _models(rows: pd.DataFrame, by: Sequence[str]) -> str:
    """Name the models. A region that they all share is named once."""
    records = rows.to_dict("records")
    if len(rows) > MOST_NAMED:
        return f"{len(rows)} models"
    if by and rows[list(by)].nunique().max() > 1:
        return listed(subject_of(row, by) for row in records)
    return listed([*(subject_of(row, []) for row in records[:-1]), subject_of(records[-1], by)])


def _ruled_out(rows: pd.DataFrame) -> str:
    low, high = rows["low"].min(), rows["high"].max()
    style = ".1f" if high - low >= 1 else ".2g"
    unit = _unit(rows.to_dict("records")[0])
    interval = "uncorrected 95% interval" if (rows["p"] < ALPHA).any() else "95% interval"
    subject = f"each {interval}" if len(rows) > 1 else f"the {interval}"
    limits = f"below {signed(low, style)} or above {signed(high, style)}{unit}"
    return f"{subject} rules out effects {limits}."


def _bound(row: Row) -> str:
    return f"{row['smallest_effect']:g}{_unit(row)}"


def _unit(row: Row) -> str:
    return UNITS[row["unit"]] + (" per SD" if row["is_per_sd"] else "")


def _equivalence(row: Row) -> str:
    low, high = (signed(row[end], ".1f") for end in ("low_90", "high_90"))
    return f"90% CI {low} to {high}; equivalence {p_label(row['p_equivalence'])}"
