"""Check the claims of the paper's section 6 on which regressors and features predict best.

As in `section4.py`, a check returns True or False for each comparison, and a stricter test returns
a grade of 1 (supported), -1 (contradicted) or 0.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from replications.li2023.claims import (
    WITHIN_NOISE,
    Claim,
    NotRun,
    Tables,
    Test,
    beyond_noise,
    gap,
    impossible,
    side_of_zero,
)
from replications.li2023.paper import UNKNOWN_CAUSE

MEANS = ["ffd", "sfd", "tfd"]
TARGET = ["group", "measure"]
TRADITIONAL = [
    "length",
    "frequency",
    "previous_frequency",
    "previous_length",
    "relative_position",
    "pos",
]
SYNTACTIC = ["head_distance", "root_distance", "depth"]
PAPERS_MODELS = ["clue", "jed351"]

NEEDS_EMBEDDINGS = (
    "It needs embeddings from the paper's two GPT-2 models, which this study does not load."
)
UNSEEN = "We held out whole sentences, and resampled sentences for the intervals."
A_SCORE = impossible("The claim reports scores, and makes no comparison to test.")


def by_target(table: pd.DataFrame, *further: str) -> pd.DataFrame:
    """Return the table indexed by group, measure and any further columns."""
    return table.set_index([*TARGET, *further]).sort_index()


def best_plain(tables: Tables) -> pd.DataFrame:
    """Return each target's best model without embeddings."""
    best = by_target(tables["best_models"])
    return best[best["embedding"] == "none"]


def best_embedded(tables: Tables) -> pd.DataFrame:
    """Return each target's best model with embeddings from one of the paper's language models."""
    if not tables["best_models"]["embedding"].isin(PAPERS_MODELS).any():
        raise NotRun(NEEDS_EMBEDDINGS)
    best = by_target(tables["best_models"])
    return best[best["embedding"].isin(PAPERS_MODELS)]


def for_most_targets(is_so: pd.Series) -> pd.Series:
    """Return a single check of whether `is_so` is true for more than half of the targets."""
    return pd.Series({"most targets": is_so.mean() > 0.5})


def catboost_unseen(tables: Tables) -> pd.DataFrame:
    """Return CatBoost's scores for each target on unseen sentences."""
    splits = by_target(tables["splits"])
    return splits.query("split == 'sentences' and regressor == 'gbdt'")


def catboost_beats_linear(tables: Tables) -> pd.Series:
    """Grade the claim that CatBoost has less error than linear regression on unseen sentences."""
    rows = catboost_unseen(tables)
    return side_of_zero(pd.DataFrame({"low": rows["gain_low"], "high": rows["gain_high"]}))


def ffd_leads(r2: pd.Series, se: pd.Series | float) -> pd.DataFrame:
    """Return how much higher R² is for FFD than for each other measure, in each variety."""
    fits = pd.DataFrame({"value": r2, "se": se})
    ffd = of_measure(fits, "ffd")
    leads = {other: gap(ffd, of_measure(fits, other)) for other in ("sfd", "tfd")}
    return pd.concat(leads).swaplevel()


def ffd_is_predicted_best(tables: Tables) -> pd.Series:
    """Check in each variety that no measure has a higher R² than FFD, at two decimals.

    A tie passes, because the paper's own table has a tie for Cantonese without embeddings.
    """
    leads = ffd_leads(best_plain(tables)["r2"].round(2), se=0)
    return (leads["value"] >= 0).groupby("group").all()


def ffd_leads_unseen(tables: Tables) -> pd.Series:
    """Grade the claim that FFD is predicted best, using CatBoost on unseen sentences.

    FFD is compared with SFD and with TFD, and the lower of the two grades is used.
    """
    rows = catboost_unseen(tables)
    leads = ffd_leads(rows["r2"], rows["r2_se"])
    return beyond_noise(leads).groupby("group").min()


def r2_embedded(tables: Tables) -> pd.DataFrame:
    """Return the best R² with embeddings. Rows are varieties, and columns are measures."""
    return best_embedded(tables)["r2"].unstack()


def r2_gain(tables: Tables) -> pd.DataFrame:
    """Return the gain in R² from embeddings. Rows are varieties, and columns are measures."""
    return (best_embedded(tables)["r2"] - best_plain(tables)["r2"]).unstack()


def near(ours: pd.Series, mandarin: float, cantonese: float) -> pd.Series:
    """Check whether our value for each variety is within 0.03 of the paper's value."""
    theirs = pd.Series({"Mandarin": mandarin, "Cantonese": cantonese})
    return (ours - theirs).abs() <= 0.03


def in_printed_range(tables: Tables) -> pd.Series:
    """Check whether each correlation is in the range that the paper gives for means or for SDs."""
    pearson = best_embedded(tables)["pearson"].round(2)
    is_mean = pearson.index.isin(MEANS, level="measure")
    lowest = np.where(is_mean, 0.57, 0.26)
    highest = np.where(is_mean, 0.66, 0.46)
    return pearson.between(lowest, highest)


def embeddings_help_ffd_most(tables: Tables) -> pd.Series:
    """Check whether SFD and TFD each gain less R² from embeddings than FFD does."""
    gain = r2_gain(tables)
    return gain[["sfd", "tfd"]].lt(gain["ffd"], axis="index").stack()


def about_embeddings(text: str, check: Test) -> Claim:
    """Return a claim about the scores with embeddings. Such a claim has no stricter test."""

    def retest(tables: Tables) -> pd.Series:
        best_embedded(tables)  # If embeddings are missing, this raises NotRun with that reason.
        return A_SCORE(tables)

    return Claim(section="6.1", item="Table 7", text=text, check=check, retest=retest)


def about_ablation(
    section: str, text: str, contrasts: Callable[[pd.DataFrame], pd.DataFrame]
) -> Claim:
    """Return a claim that certain contrasts between ablation values are positive.

    `contrasts` is a function that computes these contrasts. It takes a table of `value` and `se`,
    indexed by group, measure and feature. Contrasts that share a label form one comparison, which
    gets the lowest of their grades.
    """

    def contrasts_in(tables: Tables, name: str) -> pd.DataFrame:
        ablation = by_target(tables[name], "feature")
        return contrasts(ablation.rename(columns={"increase": "value"}))

    def check(tables: Tables) -> pd.Series:
        return weakest_part(contrasts_in(tables, "ablation")["value"] > 0)

    def cause(tables: Tables) -> str:
        failing = contrasts_in(tables, "ablation").query("value <= 0")
        return UNKNOWN_CAUSE if beyond_noise(failing).any() else WITHIN_NOISE

    def retest(tables: Tables) -> pd.Series:
        return weakest_part(beyond_noise(contrasts_in(tables, "ablation_sentences")))

    return Claim(
        section=section,
        item="Figure 4",
        text=text,
        check=check,
        retest=retest,
        stricter=UNSEEN,
        cause=cause,
        topic="the features rank as the paper says",
    )


def weakest_part(grades: pd.Series) -> pd.Series:
    """Return the lowest grade for each label of the index."""
    every_level = list(range(grades.index.nlevels))
    return grades.groupby(level=every_level, sort=False).min()


def of_measure(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return the rows of one measure, and drop `measure` from the index."""
    return table.xs(measure, level="measure")


def features(ablation: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Return the rows of the named features."""
    return ablation[ablation.index.isin(names, level="feature")]


def weaker_for_sfd(ablation: pd.DataFrame) -> pd.DataFrame:
    """Return how much more each traditional feature helps FFD and TFD than it helps SFD.

    Length for Mandarin FFD is left out, because the paper names it as an exception.
    """
    traditional = features(ablation, TRADITIONAL)
    sfd = of_measure(traditional, "sfd")
    gaps = {measure: gap(of_measure(traditional, measure), sfd) for measure in ("ffd", "tfd")}
    return pd.concat(gaps).drop(("ffd", "Mandarin", "length")).swaplevel(0, 1)


def more_useful_to(ablation: pd.DataFrame, group: str, feature: str) -> pd.DataFrame:
    """Return how much more the feature helps in `group` than in the other variety, by measure."""
    other = "Cantonese" if group == "Mandarin" else "Mandarin"
    values = ablation.xs(feature, level="feature")
    return gap(values.loc[group], values.loc[other])


def ranks_next(
    ablation: pd.DataFrame, measure: str, feature: str, above: list[str]
) -> pd.DataFrame:
    """Return the contrasts that test whether a feature ranks right after those in `above`.

    The contrasts are for Mandarin. Each feature in `above` is compared with this feature, and this
    feature is compared with the best of the remaining features.
    """
    values = ablation.loc[("Mandarin", measure)]
    rest = values.drop([feature, *above])
    pairs = [{"larger": name, "smaller": feature, "family": 1} for name in above]
    pairs.append({"larger": feature, "smaller": rest["value"].idxmax(), "family": len(rest)})
    compared = pd.DataFrame(pairs)
    larger = values.loc[compared["larger"]].reset_index()
    smaller = values.loc[compared["smaller"]].reset_index()
    leads = gap(larger, smaller).assign(family=compared["family"].to_numpy())
    return leads.set_axis([measure] * len(leads))


def surprisal_ranks_second(ablation: pd.DataFrame) -> pd.DataFrame:
    """Return the contrasts that rank surprisal right after length for Mandarin FFD and TFD."""
    ffd = ranks_next(ablation, "ffd", "surprisal", above=["length"])
    tfd = ranks_next(ablation, "tfd", "surprisal", above=["length"])
    return pd.concat([ffd, tfd])


def length_helps_sfd_more(ablation: pd.DataFrame) -> pd.DataFrame:
    """Return how much more length helps SFD than FFD in Mandarin."""
    length = ablation.xs("length", level="feature").loc[["Mandarin"]]
    return gap(of_measure(length, "sfd"), of_measure(length, "ffd"))


def syntax_fades_less(ablation: pd.DataFrame) -> pd.DataFrame:
    """Return how much more usefulness traditional features lose than syntactic features.

    The loss is the fall in the features' summed ablation values from FFD to SFD. Length is left out
    of the traditional features.
    """

    def fall(names: list[str]) -> pd.DataFrame:
        by_target = features(ablation, names).groupby(TARGET)
        totals = by_target.agg({"value": "sum", "se": np.linalg.norm})
        return gap(of_measure(totals, "ffd"), of_measure(totals, "sfd"))

    traditional = [name for name in TRADITIONAL if name != "length"]
    return gap(fall(traditional), fall(SYNTACTIC))


CLAIMS = [
    Claim(
        section="6.1",
        item="Table 7",
        text="CatBoost is the best regressor for most targets (checked without embeddings).",
        check=lambda tables: for_most_targets(best_plain(tables)["regressor"] == "gbdt"),
        retest=catboost_beats_linear,
        stricter=f"{UNSEEN} We compared CatBoost with linear regression.",
        topic="the CatBoost model predicts best",
    ),
    Claim(
        section="6.1",
        item="Table 7",
        text="FFD is predicted best (checked without embeddings; a tie at two decimals counts).",
        check=ffd_is_predicted_best,
        retest=ffd_leads_unseen,
        stricter=UNSEEN,
    ),
    about_embeddings(
        "R² for FFD reaches 44% in Mandarin and 41% in Cantonese.",
        lambda tables: near(r2_embedded(tables)["ffd"], mandarin=0.44, cantonese=0.41),
    ),
    about_embeddings(
        "Correlations run from .57 to .66 for means, and from .26 to .46 for SDs.", in_printed_range
    ),
    about_embeddings(
        "Embeddings add 6 points of R² to FFD in Mandarin, and 10 in Cantonese.",
        lambda tables: near(r2_gain(tables)["ffd"], mandarin=0.06, cantonese=0.1),
    ),
    about_embeddings(
        "Embeddings help less with SFD and TFD than with FFD.", embeddings_help_ffd_most
    ),
    Claim(
        section="6.1",
        item="Table 7",
        text="Most targets have a correlation of at least .4 (checked without embeddings).",
        check=lambda tables: for_most_targets(best_plain(tables)["pearson"] >= 0.4),
        retest=A_SCORE,
    ),
    about_ablation(
        "Abstract, 6.2",
        "Traditional features help less with SFD than with FFD and TFD.",
        weaker_for_sfd,
    ),
    about_ablation(
        "Abstract, 6.2",
        "Distance to the syntactic root is the third best predictor of Mandarin second fixations.",
        lambda ablation: ranks_next(
            ablation, "sfd", "root_distance", above=["length", "surprisal"]
        ),
    ),
    about_ablation(
        "Abstract, 6.2",
        "Word position helps more in Cantonese.",
        lambda ablation: more_useful_to(ablation, "Cantonese", "relative_position"),
    ),
    about_ablation(
        "Abstract, 6.2",
        "Part of speech helps prediction more in Cantonese.",
        lambda ablation: more_useful_to(ablation, "Cantonese", "pos"),
    ),
    about_ablation(
        "6.2",
        "The traditional features help, across the measures.",
        lambda ablation: features(ablation, TRADITIONAL),
    ),
    about_ablation(
        "6.2", "In Mandarin, syllables help more with SFD than with FFD.", length_helps_sfd_more
    ),
    about_ablation(
        "6.2", "Syntactic features fade less in SFD than traditional ones.", syntax_fades_less
    ),
    about_ablation(
        "6.2",
        "Neighbourhood and surprisal help, across the measures.",
        lambda ablation: features(ablation, ["neighbourhood", "surprisal"]),
    ),
    about_ablation(
        "6.2",
        "Surprisal ranks second for Mandarin FFD and TFD, after syllables.",
        surprisal_ranks_second,
    ),
    about_ablation(
        "6.2",
        "Surprisal helps more in Mandarin.",
        lambda ablation: more_useful_to(ablation, "Mandarin", "surprisal"),
    ),
]
