"""Write sentences about participant-level data, its quality, and the effects in mixed models."""

from collections.abc import Sequence
from math import expm1, floor, log10
from typing import Any

import pandas as pd

from analysis.core.errors import listed
from analysis.core.frames import ALPHA
from analysis.core.schema import BINARY
from analysis.reading.regions import ALL_WORDS
from analysis.report.labels import (
    adjusted_for,
    capitalised,
    covariate_label,
    display_name,
    effect_label,
    measure_label,
    measure_name,
    p_label,
    signed,
    span,
)
from analysis.study.sample import WHOLE_TRIAL

Row = dict[str, Any]

# For each model scale: the column that holds the effect's size, the unit of that size, and the
# words for an increase and for a decrease.
SIZES = {
    "log ms": ("ms", " ms", "longer", "shorter"),
    "ms": ("ms", " ms", "longer", "shorter"),
    "log odds": ("points", " percentage points", "higher", "lower"),
    "log count": ("percent", "%", "higher", "lower"),
    "count": ("estimate", "", "higher", "lower"),
    "number": ("estimate", "", "higher", "lower"),
}


MOST_NAMED = 5


def sentence(row: Row, by: Sequence[str], covariates: Sequence[str]) -> str:
    """Return a sentence that reports one effect in one model.

    The sentence gives the covariates, the direction and size of the effect, its confidence interval
    and its test.
    """
    subject = _opening_of(row, by, covariates)
    effect = effect_label(row["effect"])
    is_number = row["effect"] == row["term"]
    is_reliable = row["p_adjusted"] < ALPHA
    factor = display_name(row["term"])
    covariate = covariate_label(row["term"], row["logged"])
    comparison = f"when {factor} was {row['level']} than when it was {row['against']}"
    if is_number:
        comparison = f"for each unit of {covariate}"

    if is_reliable and (row["level"] or is_number):
        column, _, more, less = SIZES[row["scale"]]
        sign, direction = (1, more) if row[column] > 0 else (-1, less)
        size, limits = _size(row, sign)
        return f"{subject} was {size} {direction} {comparison} ({limits}; {_test(row)})."

    size, limits = _size(row, 1, with_sign=True)
    verdict = "an" if is_reliable else "no reliable"
    if is_number:
        claim = f"did not change reliably with {covariate}"
        size += " for each unit"
    elif " × " in row["term"]:
        claim = f"showed {verdict} interaction {effect}{_scale_that_it_needs(row)}"
    elif row["level"]:
        claim = f"was not reliably different {comparison}"
    else:
        claim = f"showed {verdict} effect of the contrast “{effect}”"
    if row["weights"]:
        claim += f", with the weights {row['weights']}"
    return f"{subject} {claim}{_after_correction(row)} ({size}, {limits}; {_test(row)})."


def omnibus_sentence(row: Row, by: Sequence[str], covariates: Sequence[str]) -> str:
    """Return a sentence that reports the omnibus test of one term."""
    if pd.notna(row["chi2"]):
        test = f"likelihood ratio χ²({row['df1']:g}) = {row['chi2']:.2f}"
    else:
        test = f"F({row['df1']:g}, {row['df2']:.1f}) = {row['f']:.2f}"
    verdict = "an" if row["p_adjusted"] < ALPHA else "no reliable"
    what = "interaction" if " × " in row["term"] else "effect of"
    subject = _opening_of(row, by, covariates)
    claim = f"showed {verdict} overall {what} {effect_label(row['term'])}{_after_correction(row)}"
    return f"{subject} {claim} ({test}, {_p_values(row)})."


def results_section(
    effects: pd.DataFrame, omnibus: pd.DataFrame, by: Sequence[str], covariates: Sequence[str] = ()
) -> list[str]:
    """Return a paragraph for each model, with a sentence for each of the model's tests."""
    paragraphs: dict[tuple[Any, ...], list[str]] = {}
    for table, worded in [(omnibus, omnibus_sentence), (effects, sentence)]:
        for row in _tests(table):
            model = tuple(row[name] for name in [*by, "measure"])
            paragraphs.setdefault(model, []).append(worded(row, by, covariates))
    return [" ".join(sentences) for sentences in paragraphs.values()]


def findings(effects: pd.DataFrame, by: Sequence[str], covariates: Sequence[str] = ()) -> list[str]:
    """Return a paragraph for each effect that is significant after correction in some model.

    The paragraph has a line for each significant result. A last paragraph lists the effects that
    are not significant in any model. If there are primary tests, all this is for those tests, and
    the significant exploratory tests follow.
    """
    if "is_primary" not in effects:
        return _findings(effects, by, covariates, "")
    primary = effects[effects["is_primary"]]
    exploratory = effects[~effects["is_primary"] & (effects["p_adjusted"] < ALPHA)]
    return [
        *_findings(primary, by, covariates, " in the primary tests"),
        *_findings(exploratory, by, covariates, ""),
    ]


def _findings(
    effects: pd.DataFrame, by: Sequence[str], covariates: Sequence[str], where: str
) -> list[str]:
    found: dict[str, list[str]] = {}
    for row in _tests(effects):
        if row["p_adjusted"] < ALPHA:
            found.setdefault(row["effect"], []).append(sentence(row, by, covariates))
    paragraphs = ["\n".join(sentences) for sentences in found.values()]

    if others := [row for row in _tests(effects) if row["effect"] not in found]:
        labels = map(effect_name, others)
        names = listed(f"“{label}”" for label in dict.fromkeys(labels))
        which = "smallest corrected" if effects["corrected_over"].max() > 1 else "smallest"
        smallest = p_label(min(row["p_adjusted"] for row in others))
        subject = _opening("no reliable effect", covariates, [row["term"] for row in others])
        paragraphs.append(f"{subject} was found{where} for {names} ({which} {smallest}).")
    return paragraphs


def sizes(effects: pd.DataFrame) -> list[str]:
    """Return each effect and its interval as text for a table, in the unit of `sentence`."""
    texts = []
    for row in effects.to_dict("records"):
        size, limits = _size(row, 1) if pd.notna(row["p"]) else ("", "")
        size = size.replace("percentage points", "pp")
        texts.append(f"{size} ({limits.removeprefix('95% CI ')})" if size else "")
    return texts


def caveats(models: pd.DataFrame, by: Sequence[str]) -> str:
    """Return sentences on the models that were not fitted, were simplified, or show separation."""
    sentences = []
    for row in models.to_dict("records"):
        subject = subject_of(row, by)
        if row["status"].startswith("not fitted"):
            sentences.append(f"The model of {subject} was {row['status']}.")
        if row["simplified"]:
            sentences.append(f"The model of {subject} was simplified: {row['simplified']}.")
        if "separated" in row["status"]:
            sentences.append(
                f"At some level of the predictors, {subject} was 0% or 100%. Effects that involve "
                "that level are infinite in log odds, and have likelihood-ratio tests."
            )
    return " ".join(sentences)


def readers(table: pd.DataFrame, modelled: int) -> str:
    """Return sentences on the numbers of observations and readers, and the skipping rates.

    `modelled` is the number of readers who can enter the models.
    """
    noun = "readers" if len(table) > 1 else "reader"
    text = f"The data has {table['words'].sum():,} readings from {len(table)} {noun}"
    if table["skip_rate"].notna().any():
        text += f", who skipped {span(table['skip_rate'].dropna(), '.0%')} of words"
    text += "."
    if modelled < len(table):
        text += f" Only {modelled} of them can enter the models."
    return text


def reliability(table: pd.DataFrame) -> str:
    """Return a sentence on the range of split-half reliability, or "" if none is known."""
    known = table["word_means"].dropna()
    if known.empty:
        return ""
    return f"The split-half reliability of word means is {span(known, '.2f')}."


def suspects(readers: pd.DataFrame, trials: pd.DataFrame) -> str:
    """Return sentences that name suspect readers, with the reasons, and count suspect trials."""
    named = [f"{row.participant} ({row.reason})" for row in readers.head(MOST_NAMED).itertuples()]
    if len(readers) > MOST_NAMED:
        named.append(f"{len(readers) - MOST_NAMED} more")
    sentences = [f"Readers to look at: {listed(named)}."] if named else []
    if len(trials):
        sentences.append(f"Trials to look at: {len(trials):,}.")
    return " ".join(sentences)


def accuracy(table: pd.DataFrame, unknown: str) -> str:
    """Return sentences on the readers' comprehension accuracy.

    If accuracy could not be checked, `unknown` gives the reason.
    """
    if unknown or table["accuracy"].isna().all():
        return f"Accuracy was not checked: {unknown or 'none of these readers has answers'}."
    known = table["accuracy"].dropna()
    text = f"Readers' accuracy is {known.mean():.0%} on average ({span(known, '.0%')})."
    if len(known) < len(table):
        text += f" It was not checked for the {len(table) - len(known)} without answers."
    return text


def scales(logged: Sequence[str]) -> str:
    """Return a sentence that names the log-transformed covariates, or "" if there are none."""
    if not logged:
        return ""
    names = capitalised(listed(map(display_name, logged)))
    verb = "enters" if len(logged) == 1 else "enter"
    return f"{names} {verb} the models as {listed(covariate_label(one, True) for one in logged)}."


def tails(shares: pd.DataFrame) -> str:
    """Return sentences on the share of residuals beyond three SDs, against the normal 0.3%."""
    named = listed(
        f"{row.percent_beyond:.1f}% for {measure_label(row.measure)}" for row in shares.itertuples()
    )
    return f"Of normal residuals, 0.3% would lie beyond three SDs. Here the share is {named}."


def _tests(table: pd.DataFrame) -> list[Row]:
    return [] if table.empty else table.dropna(subset="p").to_dict("records")


def effect_name(row: Row) -> str:
    """Return the effect's name for a sentence."""
    return covariate_label(row["effect"], row["logged"] and row["effect"] == row["term"])


def _opening_of(row: Row, by: Sequence[str], covariates: Sequence[str]) -> str:
    """Return the start of a sentence on one test, which says if the test is exploratory."""
    prefix = "" if row.get("is_primary", True) else "in an exploratory test, "
    return _opening(prefix + subject_of(row, by), covariates, [row["term"]])


def _opening(subject: str, covariates: Sequence[str], terms: Sequence[str]) -> str:
    """Return the start of a sentence: any covariates that are adjusted for, then the subject."""
    others = [name for name in covariates if any(name not in term.split(" × ") for term in terms)]
    return capitalised(f"{adjusted_for(others)}, {subject}" if others else subject)


def subject_of(row: Row, by: Sequence[str]) -> str:
    """Return the name of what was modelled, such as “gaze duration in the target region”."""
    name = measure_name(row["measure"])
    if row["measure"] in BINARY:
        name = f"the probability of {name}"
    if "region" in by and row["region"] not in (ALL_WORDS, WHOLE_TRIAL):
        name += f" in the {row['region']} region"
    levels = [f"{display_name(key)} {row[key]}" for key in by if key != "region"]
    return f"{name} for {listed(levels)}" if levels else name


def _after_correction(row: Row) -> str:
    return ", after correction" if row["p"] < ALPHA <= row["p_adjusted"] else ""


def _scale_that_it_needs(row: Row) -> str:
    """Return a qualification if an interaction is significant only on the model's scale.

    Equal differences from unequal baselines are unequal proportions. An interaction in log ms or
    log odds can therefore be absent in milliseconds or percentage points.
    """
    column, unit, _, _ = SIZES[row["scale"]]
    if row["p_adjusted"] >= ALPHA or column not in ("ms", "points"):
        return ""
    effect = row["estimate"] if pd.notna(row["estimate"]) else row[column]
    same_side = row[f"{column}_low"] * effect > 0 < row[f"{column}_high"] * effect
    return "" if same_side else f" in {row['scale']}, but not in{unit}"


def _size(row: Row, sign: int, with_sign: bool = False) -> tuple[str, str]:
    """Return the effect in its display unit, and its 95% CI. Both are multiplied by `sign`."""
    column, unit, _, _ = SIZES[row["scale"]]
    if column == "percent":
        ends = [100 * expm1(row[end]) for end in ("low", "high")]
    elif column == "estimate":
        ends = [row["low"], row["high"]]
    else:
        ends = [row[f"{column}_low"], row[f"{column}_high"]]
    low, high = sorted(sign * end for end in ends)
    style = f".{_places((high - low) / 10, digits=1)}f"
    size = signed(row[column], style) if with_sign else _plain(sign * row[column], style)
    return f"{size}{unit}", f"95% CI {_plain(low, style)} to {_plain(high, style)}"


def _test(row: Row) -> str:
    if pd.notna(row["chi2"]):
        return f"likelihood ratio χ²({row['df']:g}) = {row['chi2']:.2f}, {_p_values(row)}"
    style = f".{max(_places(row['se'], digits=2), 2)}f"
    parts = [
        f"b = {_plain(row['estimate'], style)}",
        f"SE = {row['se']:{style}}",
        f"t({row['df']:.1f}) = {_plain(row['t'], '.2f')}",
        _p_values(row),
    ]
    if "converged" in row["status"]:  # A status mentions convergence only if it failed.
        parts.append("the model did not converge")
    return ", ".join(parts)


def _p_values(row: Row) -> str:
    if row["corrected_over"] == 1:
        return p_label(row["p"])
    return f"{p_label(row['p'])}, corrected {p_label(row['p_adjusted'])}"


def _places(precision: float, digits: int) -> int:
    """Return the number of decimal places that shows `digits` significant digits of `precision`."""
    return max(digits - 1 - floor(log10(precision)), 0) if precision > 0 else 0


def _plain(number: float, style: str) -> str:
    return signed(number, style).removeprefix("+")
