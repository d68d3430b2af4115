"""The empirical claims of Li et al. (2023), in our words, each with its checks."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.report.claims import Claim, Tables, beyond_noise, gap, side_of_zero
from analysis.stats.frames import ALPHA

MEANS = ["ffd", "sfd", "tfd"]
CELL = ["task", "measure"]
TARGET = ["group", "measure"]
STARRED = [("TSR", "ffd"), ("TSR", "tfd"), ("NR", "ffd")]  # The significant cells of Table 3.
TRADITIONAL = ["length", "frequency", "previous_frequency", "previous_length", "relative_position", "pos"]
SYNTACTIC = ["head_distance", "root_distance", "depth"]

THESE_READERS = "For these readers only."
LINEAR = "R's lm agrees with our Table 3, whose FFD and TFD rows differ from the printed ones for no known reason."
SMALL = "The values compared are hundredths of a millisecond apart, and move with the folds, seed and settings."
EMBEDDINGS = "Needs embeddings from the paper's two GPT-2 models."
FITS = "The fits differ: the authors' CatBoost ran on a GPU, on folds that were not recorded."


def rows(tables: Tables, name: str, index: list[str], query: str = "") -> pd.DataFrame:
    return (tables[name].query(query) if query else tables[name]).set_index(index).sort_index()


def one(label: str, holds: bool) -> pd.Series:
    return pd.Series({label: bool(holds)})


def monosyllables(tables: Tables) -> pd.Series:
    counts = tables["length_by_pos"]
    counts = pd.concat([counts.assign(pos="all"), counts.query("pos in ['NOUN', 'VERB']")])
    totals = counts.pivot_table("n", "pos", "group", aggfunc="sum")
    shares = counts.query("length == 1").pivot_table("n", "pos", "group", aggfunc="sum") / totals
    return shares["Cantonese"] > shares["Mandarin"]


def disyllabic_nouns(tables: Tables) -> pd.Series:
    share = rows(tables, "length_by_pos", ["length"], "group == 'Mandarin' and pos == 'NOUN'")["share"]
    return one("Mandarin nouns", share[2] > share[1])


def longer_in_cantonese(tables: Tables, with_length: bool = True) -> pd.Series:
    effects = rows(tables, "linear", CELL, f"with_length == {with_length}")
    return (effects["p"] < ALPHA) & (effects["estimate"] > 0)


def offset_by_length(tables: Tables) -> pd.Series:
    estimates = tables["linear"].pivot_table("estimate", CELL, "with_length")
    return estimates[True] > estimates[False]


def significance_removed(tables: Tables) -> pd.Series:
    without = rows(tables, "linear", CELL, "not with_length")
    return (longer_in_cantonese(tables) & (without["p"] >= ALPHA)).loc[STARRED]


def significance_removed_again(tables: Tables) -> pd.Series:
    query = "errors == 'mixed' and zeros == 'kept' and frequency == 'log' and with_pos"
    p = tables["specifications"].query(query).pivot_table("p", CELL, "with_length")
    return ((p[True] < ALPHA) & (p[False] >= ALPHA)).loc[STARRED].astype(int)


def equal_means(tables: Tables) -> pd.Series:
    means = tables["descriptives"].assign(value=lambda t: t["mean"], se=lambda t: t["sd"] / np.sqrt(t["n"]))
    means = means.set_index(["group", *CELL])
    return beyond_noise(gap(means.loc["Cantonese"], means.loc["Mandarin"])) == 0


def class_side(tables: Tables, name: str, query: str) -> pd.Series:
    """1 where Mandarin readers take longer, -1 where Cantonese readers do."""
    return side_of_zero(rows(tables, name, CELL, query))


def in_some_measure(grades: pd.Series) -> pd.Series:
    """For each task: shown if so for a measure, and reversed only if none shows it and one reverses it."""
    return grades.groupby("task").agg(lambda own: own.max() or own.min())


def bands_part_at_end(tables: Tables) -> pd.Series:
    ends = tables["cubic"].query("position > 0.75").pivot_table(["low", "high"], [*CELL, "position"], "group")
    return (ends["low"].max(axis="columns") > ends["high"].min(axis="columns")).groupby(CELL).any()


def final_quarter(tables: Tables, group: str) -> pd.Series:
    fits = tables["cubic"][tables["cubic"]["group"] == group].pivot_table("fit", CELL, "position")
    return fits[1.0] - fits[0.75]


def final_side(tables: Tables, group: str) -> pd.Series:
    return side_of_zero(rows(tables, "final_quarter", CELL, f"group == '{group}'"))


def any_below(p: pd.Series, tests: int = 1) -> pd.Series:
    return one("the groups", p.min() < ALPHA / tests)


def best(tables: Tables, with_embedding: bool) -> pd.DataFrame:
    """The best models. Embeddings count only if they come from the paper's own language models."""
    own = ["clue", "jed351"] if with_embedding else ["none"]
    return rows(tables, "best_models", TARGET, f"embedding in {own}")


def with_embeddings(check: Callable[[pd.DataFrame, pd.DataFrame], pd.Series]) -> Callable[[Tables], pd.Series]:
    return lambda t: check(best(t, True), best(t, False)) if len(best(t, True)) else pd.Series()


def catboost_leads(tables: Tables) -> pd.Series:
    return one("most targets", (best(tables, False)["regressor"] == "gbdt").mean() > 0.5)


def ffd_leads(fits: pd.DataFrame) -> pd.DataFrame:
    ffd = fits.xs("ffd", level="measure")
    return pd.concat({f"over {other}": gap(ffd, fits.xs(other, level="measure")) for other in MEANS[1:]})


def unseen(tables: Tables) -> pd.DataFrame:
    return rows(tables, "splits", TARGET, "split == 'sentences' and regressor == 'gbdt'")


def catboost_beats_linear(tables: Tables) -> pd.Series:
    return side_of_zero(unseen(tables)[["gain_low", "gain_high"]].set_axis(["low", "high"], axis="columns"))


def r2_gain(embedded: pd.DataFrame, plain: pd.DataFrame) -> pd.DataFrame:
    return (embedded["r2"] - plain["r2"]).unstack()


def in_printed_range(embedded: pd.DataFrame, _: pd.DataFrame) -> pd.Series:
    is_mean = embedded.index.isin(MEANS, level="measure")
    return embedded["pearson"].round(2).between(np.where(is_mean, 0.57, 0.26), np.where(is_mean, 0.66, 0.46))


def about_ablation(section: str, text: str, contrasts: Callable[[pd.DataFrame], pd.DataFrame]) -> Claim:
    """A claim that these contrasts between ablation values are positive."""

    def of(tables: Tables, name: str) -> pd.DataFrame:
        return contrasts(rows(tables, name, [*TARGET, "feature"]).rename(columns={"increase": "value"}))

    return Claim(
        section,
        text,
        check=lambda tables: of(tables, "ablation")["value"] > 0,
        retest=lambda tables: beyond_noise(of(tables, "ablation_sentences")),
        cause=SMALL,
    )


def features(ablation: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return ablation[ablation.index.isin(names, level="feature")]


def weaker_for_sfd(ablation: pd.DataFrame) -> pd.DataFrame:
    own = features(ablation, TRADITIONAL)
    sfd = own.xs("sfd", level="measure")
    gaps = pd.concat({measure: gap(own.xs(measure, level="measure"), sfd) for measure in ("ffd", "tfd")})
    return gaps.drop(("ffd", "Mandarin", "length"))


def more_useful_to(ablation: pd.DataFrame, group: str, names: list[str]) -> pd.DataFrame:
    (other,) = {"Mandarin", "Cantonese"} - {group}
    return gap(features(ablation, names).loc[group], features(ablation, names).loc[other])


def ranks_next(ablation: pd.DataFrame, measure: str, feature: str, above: list[str]) -> pd.DataFrame:
    """The feature's lead over the strongest of the rest, and that of those `above` over it."""
    own = ablation.loc[("Mandarin", measure)]
    rival = own.drop([feature, *above])["value"].idxmax()
    pairs = [(feature, rival), *((name, feature) for name in above)]
    larger, smaller = (own.loc[list(side)].set_axis([f"{measure} {a} over {b}" for a, b in pairs])
                       for side in zip(*pairs, strict=True))  # fmt: skip
    return gap(larger, smaller)


def syntax_fades_less(ablation: pd.DataFrame) -> pd.DataFrame:
    """The sum of the syntactic features falls less from FFD to SFD than that of the traditional ones."""

    def fall(names: list[str]) -> pd.DataFrame:
        totals = features(ablation, names).groupby(TARGET).agg({"value": "sum", "se": np.linalg.norm})
        return gap(totals.xs("ffd", level="measure"), totals.xs("sfd", level="measure"))

    return gap(fall(TRADITIONAL[1:]), fall(SYNTACTIC))


CLAIMS = [
    Claim(
        "Abstract",
        "The varieties differ in fixation patterns by word class.",
        lambda t: any_below(t["tukey"]["p"]),
        lambda t: any_below(t["pos_adjusted"].query("with_length")["p"], tests=6).astype(int),
        caveat=THESE_READERS,
    ),
    Claim(
        "Abstract",
        "The varieties differ in fixation patterns by word position.",
        lambda t: one("the groups", bands_part_at_end(t).any()),
        lambda t: any_below(t["curve_tests"]["p"], tests=6).astype(int),
        caveat=THESE_READERS,
    ),
    about_ablation("Abstract, 6.2", "Traditional features help less with SFD than with FFD and TFD.", weaker_for_sfd),
    about_ablation(
        "Abstract, 6.2",
        "Distance to the root (LDR) ranks third for Mandarin SFD, after syllables and surprisal.",
        lambda a: ranks_next(a, "sfd", "root_distance", ["length", "surprisal"]),
    ),
    about_ablation(
        "Abstract, 6.2",
        "Word position helps more in Cantonese.",
        lambda a: more_useful_to(a, "Cantonese", ["relative_position"]),
    ),
    about_ablation(
        "Abstract, 6.2", "Part of speech helps more in Cantonese.", lambda a: more_useful_to(a, "Cantonese", ["pos"])
    ),
    Claim(
        "3.1",
        "Each corpus has 30 readers, of mean age 25.8 (Mandarin) and 21.7 (Cantonese).",
        cause="The files hold nothing on readers. Each mean is over 14 or 15, as if half read each part in each task.",
    ),
    Claim(
        "3.1",
        "Monosyllables are more common in Cantonese, overall and among nouns and verbs.",
        monosyllables,
        lambda t: monosyllables(t).map({True: 1, False: -1}),
        caveat="A count of these two translations, which needs no test.",
    ),
    Claim(
        "4.1",
        "Cantonese readers fixate significantly longer on all three measures in TSR.",
        lambda t: longer_in_cantonese(t).loc["TSR"],
        lambda t: side_of_zero(rows(t, "mixed", CELL)).loc["TSR"],
        cause=f"The paper's own table has p = .056 for SFD. {LINEAR}",
    ),
    Claim(
        "4.1",
        "Cantonese readers' first fixations are significantly longer in NR.",
        lambda t: longer_in_cantonese(t).loc[[("NR", "ffd")]],
        lambda t: side_of_zero(rows(t, "mixed", CELL)).loc[[("NR", "ffd")]],
        cause=LINEAR,
    ),
    Claim(
        "4.1",
        "The shorter words of Cantonese lower its fixation times against Mandarin's.",
        offset_by_length,
        lambda t: class_side(t, "length_shift", "pos == 'all'"),
    ),
    Claim(
        "4.1",
        "Leaving out syllables removes the significance.",
        significance_removed,
        significance_removed_again,
        cause=f"Where an effect is not significant with syllables, there is nothing to remove. {LINEAR}",
    ),
    Claim(
        "4.1",
        "The raw means do not differ significantly.",
        equal_means,
        cause="The paper names no test; ours is a z test on Table 2's means.",
        caveat="A lack of significance cannot be confirmed.",
    ),
    Claim(
        "4.2",
        "Mandarin readers fixate longer on nouns, in both tasks.",
        lambda t: in_some_measure(class_side(t, "tukey", "pos == 'NOUN'")) > 0,
        lambda t: in_some_measure(class_side(t, "pos_adjusted", "pos == 'NOUN' and with_length")),
        caveat="Retested with length and frequency held equal.",
    ),
    Claim(
        "4.2",
        "Mandarin nouns are more often disyllabic than monosyllabic.",
        disyllabic_nouns,
        lambda t: disyllabic_nouns(t).map({True: 1, False: -1}),
        caveat="A count of this translation, which needs no test.",
    ),
    Claim(
        "4.2",
        "Word length contributes to the noun difference.",
        retest=lambda t: class_side(t, "length_shift", "pos == 'NOUN'"),
        cause="The paper offers this as a guess, and does not test it.",
        caveat="The weak reading of the paper's guess: holding length equal shrinks the difference.",
    ),
    Claim(
        "4.2",
        "Word length is what the noun difference arises from.",
        retest=lambda t: -class_side(t, "pos_adjusted", "pos == 'NOUN' and with_length").clip(lower=0),
        cause="The paper offers this as a guess, and does not test it.",
        caveat="The strong reading, which fails wherever a difference remains with length held equal.",
    ),
    Claim(
        "4.2",
        "Cantonese readers fixate longer on pronouns in TSR.",
        lambda t: in_some_measure(-class_side(t, "tukey", "pos == 'PRON' and task == 'TSR'")) > 0,
        lambda t: in_some_measure(-class_side(t, "pos_adjusted", "pos == 'PRON' and task == 'TSR' and with_length")),
        caveat=THESE_READERS,
    ),
    Claim(
        "4.2",
        "The varieties differ in the final part of the sentence.",
        bands_part_at_end,
        lambda t: side_of_zero(rows(t, "curve_difference", CELL, "position > 0.75")).abs().groupby(CELL).max(),
        caveat=THESE_READERS,
    ),
    Claim(
        "4.2",
        "Cantonese durations fall in the final quarter of the sentence.",
        lambda t: final_quarter(t, "Cantonese") < 0,
        lambda t: -final_side(t, "Cantonese"),
        caveat=THESE_READERS,
    ),
    Claim(
        "4.2",
        "Mandarin durations rise in the final quarter, except for FFD in TSR.",
        lambda t: final_quarter(t, "Mandarin").drop(("TSR", "ffd")) > 0,
        lambda t: final_side(t, "Mandarin").drop(("TSR", "ffd")),
        cause="The paper says “almost the opposite” of the Cantonese fall, which we read as a rise.",
        caveat="Retested with length and frequency held equal.",
    ),
    Claim(
        "6.1",
        "CatBoost is the best regressor for most targets.",
        catboost_leads,
        catboost_beats_linear,
        cause=FITS,
        caveat="Tested as: it beats linear regression on unseen sentences.",
        about_most=True,
    ),
    Claim(
        "6.1",
        "FFD is the measure that is predicted best.",
        lambda t: ffd_leads(best(t, False).assign(value=lambda b: b["r2"], se=0))["value"] > 0,
        lambda t: beyond_noise(ffd_leads(unseen(t).assign(value=lambda u: u["r2"], se=lambda u: u["r2_se"]))),
        cause=f"Checked without embeddings. {FITS}",
    ),
    Claim(
        "6.1",
        "R² for FFD reaches 44% in Mandarin and 41% in Cantonese.",
        with_embeddings(
            lambda e, _: (e["r2"].unstack()["ffd"] - pd.Series({"Mandarin": 0.44, "Cantonese": 0.41})).abs() <= 0.03
        ),
        cause=EMBEDDINGS,
    ),
    Claim(
        "6.1",
        "Correlations run from .57 to .66 for means, and from .26 to .46 for SDs.",
        with_embeddings(in_printed_range),
        cause=EMBEDDINGS,
    ),
    Claim(
        "6.1",
        "Embeddings add 6 points of R² to FFD in Mandarin, and 10 in Cantonese.",
        with_embeddings(
            lambda e, p: (r2_gain(e, p)["ffd"] - pd.Series({"Mandarin": 0.06, "Cantonese": 0.1})).abs() <= 0.03
        ),
        cause=EMBEDDINGS,
    ),
    Claim(
        "6.1",
        "Embeddings help less with SFD and TFD than with FFD.",
        with_embeddings(lambda e, p: r2_gain(e, p)[MEANS[1:]].lt(r2_gain(e, p)["ffd"], axis="index").stack()),
        cause=EMBEDDINGS,
    ),
    Claim(
        "6.1",
        "Most targets are predicted with a correlation of at least .4.",
        lambda t: one("most targets", (best(t, False)["pearson"] >= 0.4).mean() > 0.5),
        cause=f"Checked without embeddings. {FITS}",
    ),
    about_ablation("6.2", "Every traditional feature helps with every measure.", lambda a: features(a, TRADITIONAL)),
    about_ablation(
        "6.2",
        "In Mandarin, syllables help more with SFD than with FFD.",
        lambda a: gap(*(a.xs((measure, "length"), level=[1, 2]).loc[["Mandarin"]] for measure in ("sfd", "ffd"))),
    ),
    about_ablation("6.2", "Syntactic features fade less in SFD than traditional ones.", syntax_fades_less),
    about_ablation(
        "6.2",
        "Neighbourhood and surprisal help with every measure.",
        lambda a: features(a, ["neighbourhood", "surprisal"]),
    ),
    about_ablation(
        "6.2",
        "Surprisal ranks second for Mandarin FFD and TFD, after syllables.",
        lambda a: pd.concat(ranks_next(a, measure, "surprisal", ["length"]) for measure in ("ffd", "tfd")),
    ),
    about_ablation("6.2", "Surprisal helps more in Mandarin.", lambda a: more_useful_to(a, "Mandarin", ["surprisal"])),
]
