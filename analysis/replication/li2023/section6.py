"""The claims of section 6: which regressors and features predict best. Only the authors' settings count."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.replication.claims import (
    Claim,
    NotRun,
    Tables,
    Test,
    beyond_noise,
    gap,
    impossible,
    side_of_zero,
)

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
NEEDS_EXACT = "It needs the whole grid of regressors with the authors' settings, which the option --exact runs."
OTHER_FITS = "The authors' CatBoost ran on a GPU, on folds that were not recorded."
UNSEEN = "On unseen sentences, with the authors' settings"
A_SCORE = impossible("It reports scores, which are checked, and makes no comparison to test.")


def with_authors_settings(tables: Tables, name: str, index: list[str]) -> pd.DataFrame:
    table = tables[name]
    if "settings" not in table or (table["settings"] != "exact").any():
        raise NotRun(NEEDS_EXACT)
    return table.set_index(index).sort_index()


def best_plain(tables: Tables) -> pd.DataFrame:
    return with_authors_settings(tables, "best_models", TARGET).query("embedding == 'none'")


def best_embedded(tables: Tables) -> pd.DataFrame:
    """Embeddings count only if they come from the paper's own language models."""
    if not tables["best_models"]["embedding"].isin(PAPERS_MODELS).any():
        raise NotRun(NEEDS_EMBEDDINGS)
    return with_authors_settings(tables, "best_models", TARGET).query(
        f"embedding in {PAPERS_MODELS}"
    )


def for_most_targets(is_so: pd.Series) -> pd.Series:
    return pd.Series({"most targets": is_so.mean() > 0.5})


def catboost_unseen(tables: Tables) -> pd.DataFrame:
    return with_authors_settings(tables, "splits", TARGET).query(
        "split == 'sentences' and regressor == 'gbdt'"
    )


def catboost_beats_linear(tables: Tables) -> pd.Series:
    rows = catboost_unseen(tables)
    return side_of_zero(pd.DataFrame({"low": rows["gain_low"], "high": rows["gain_high"]}))


def ffd_leads(r2: pd.Series, se: pd.Series | float) -> pd.DataFrame:
    """In each variety, the lead of FFD over each other measure."""
    fits = pd.DataFrame({"value": r2, "se": se})
    ffd = fits.xs("ffd", level="measure")
    return pd.concat(
        {other: gap(ffd, fits.xs(other, level="measure")) for other in MEANS[1:]}
    ).swaplevel()


def ffd_leads_unseen(tables: Tables) -> pd.Series:
    rows = catboost_unseen(tables)
    return beyond_noise(ffd_leads(rows["r2"], rows["r2_se"])).groupby("group").min()


def r2_gain(tables: Tables) -> pd.DataFrame:
    return (best_embedded(tables)["r2"] - best_plain(tables)["r2"]).unstack()


def near(ours: pd.Series, mandarin: float, cantonese: float) -> pd.Series:
    return (ours - pd.Series({"Mandarin": mandarin, "Cantonese": cantonese})).abs() <= 0.03


def in_printed_range(tables: Tables) -> pd.Series:
    pearson = best_embedded(tables)["pearson"].round(2)
    is_mean = pearson.index.isin(MEANS, level="measure")
    return pearson.between(np.where(is_mean, 0.57, 0.26), np.where(is_mean, 0.66, 0.46))


def embeddings_help_ffd_most(tables: Tables) -> pd.Series:
    gain = r2_gain(tables)
    return gain[MEANS[1:]].lt(gain["ffd"], axis="index").stack()


def about_embeddings(text: str, check: Test) -> Claim:
    def retest(tables: Tables) -> pd.Series:
        best_embedded(tables)
        return A_SCORE(tables)

    return Claim(
        section="6.1", item="Table 7", text=text, check=check, retest=retest, cause=OTHER_FITS
    )


def about_ablation(
    section: str, text: str, contrasts: Callable[[pd.DataFrame], pd.DataFrame]
) -> Claim:
    """A claim that these contrasts between ablation values are positive. Those with one label are parts of one."""

    def of(tables: Tables, name: str) -> pd.DataFrame:
        ablation = with_authors_settings(tables, name, [*TARGET, "feature"])
        return contrasts(ablation.rename(columns={"increase": "value"}))

    def weakest_part(grades: pd.Series) -> pd.Series:
        return grades.groupby(level=list(range(grades.index.nlevels)), sort=False).min()

    return Claim(
        section=section,
        item="Figure 4",
        text=text,
        check=lambda tables: weakest_part(of(tables, "ablation")["value"] > 0),
        retest=lambda tables: weakest_part(beyond_noise(of(tables, "ablation_sentences"))),
        stricter=UNSEEN,
        cause=f"Each value is the difference between two fits, and moves with the folds and the seed. {OTHER_FITS}",
        topic="the features rank as the paper says",
    )


def features(ablation: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return ablation[ablation.index.isin(names, level="feature")]


def weaker_for_sfd(ablation: pd.DataFrame) -> pd.DataFrame:
    """The paper excepts Mandarin's length for FFD."""
    traditional = features(ablation, TRADITIONAL)
    sfd = traditional.xs("sfd", level="measure")
    gaps = pd.concat(
        {measure: gap(traditional.xs(measure, level="measure"), sfd) for measure in ("ffd", "tfd")}
    )
    return gaps.drop(("ffd", "Mandarin", "length")).swaplevel(0, 1)


def more_useful_to(ablation: pd.DataFrame, group: str, feature: str) -> pd.DataFrame:
    (other,) = {"Mandarin", "Cantonese"} - {group}
    values = ablation.xs(feature, level="feature")
    return gap(values.loc[group], values.loc[other])


def ranks_next(
    ablation: pd.DataFrame, measure: str, feature: str, above: list[str]
) -> pd.DataFrame:
    """The lead of those `above` over the feature, and its own lead over the strongest of the rest."""
    values = ablation.loc[("Mandarin", measure)]
    rest = values.drop([feature, *above])
    larger = values.loc[[*above, feature]]
    smaller = values.loc[[feature] * len(above) + [rest["value"].idxmax()]]
    leads = gap(larger.reset_index(), smaller.reset_index())
    return leads.assign(family=[1] * len(above) + [len(rest)]).set_axis([measure] * len(leads))


def length_helps_sfd_more(ablation: pd.DataFrame) -> pd.DataFrame:
    length = ablation.xs("length", level="feature").loc[["Mandarin"]]
    return gap(length.xs("sfd", level="measure"), length.xs("ffd", level="measure"))


def syntax_fades_less(ablation: pd.DataFrame) -> pd.DataFrame:
    """The sum of the syntactic features falls less from FFD to SFD than that of the traditional ones."""

    def fall(names: list[str]) -> pd.DataFrame:
        totals = (
            features(ablation, names).groupby(TARGET).agg({"value": "sum", "se": np.linalg.norm})
        )
        return gap(totals.xs("ffd", level="measure"), totals.xs("sfd", level="measure"))

    return gap(fall(TRADITIONAL[1:]), fall(SYNTACTIC))


CLAIMS = [
    Claim(
        section="6.1",
        item="Table 7",
        text="CatBoost is the best regressor for most targets.",
        check=lambda tables: for_most_targets(best_plain(tables)["regressor"] == "gbdt"),
        retest=catboost_beats_linear,
        stricter=f"{UNSEEN}, against linear regression",
        cause=OTHER_FITS,
        topic="CatBoost predicts best",
    ),
    Claim(
        section="6.1",
        item="Table 7",
        text="FFD is the measure that is predicted best.",
        check=lambda tables: (
            (ffd_leads(best_plain(tables)["r2"], 0)["value"] > 0).groupby("group").all()
        ),
        retest=ffd_leads_unseen,
        stricter=UNSEEN,
        cause=f"Checked without embeddings. {OTHER_FITS}",
    ),
    about_embeddings(
        "R² for FFD reaches 44% in Mandarin and 41% in Cantonese.",
        lambda tables: near(
            best_embedded(tables)["r2"].unstack()["ffd"], mandarin=0.44, cantonese=0.41
        ),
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
        text="Most targets are predicted with a correlation of at least .4.",
        check=lambda tables: for_most_targets(best_plain(tables)["pearson"] >= 0.4),
        retest=A_SCORE,
        cause=f"Checked without embeddings. {OTHER_FITS}",
    ),
    about_ablation(
        "Abstract, 6.2",
        "Traditional features help less with SFD than with FFD and TFD.",
        weaker_for_sfd,
    ),
    about_ablation(
        "Abstract, 6.2",
        "Distance to the root (LDR) ranks third for Mandarin SFD, after syllables and surprisal.",
        lambda ablation: ranks_next(ablation, "sfd", "root_distance", ["length", "surprisal"]),
    ),
    about_ablation(
        "Abstract, 6.2",
        "Word position helps more in Cantonese.",
        lambda ablation: more_useful_to(ablation, "Cantonese", "relative_position"),
    ),
    about_ablation(
        "Abstract, 6.2",
        "Part of speech helps more in Cantonese.",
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
        lambda ablation: pd.concat(
            ranks_next(ablation, name, "surprisal", ["length"]) for name in ("ffd", "tfd")
        ),
    ),
    about_ablation(
        "6.2",
        "Surprisal helps more in Mandarin.",
        lambda ablation: more_useful_to(ablation, "Mandarin", "surprisal"),
    ),
]
