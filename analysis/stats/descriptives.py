"""Counts, means and spreads."""

import pandas as pd

from analysis.stats.frames import Columns, as_list, split, stack


def describe(data: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """Returns `by`, `measure`, and the `n`, `mean` and sample `sd` of the rows that have a value."""
    parts = []
    for labels, rows in split(data, by):
        values = rows[as_list(measures)]
        summary = pd.DataFrame({"n": values.count(), "mean": values.mean(), "sd": values.std()})
        parts.append((labels, summary.reset_index(names="measure")))
    return stack(parts)


def length_by_pos(words: pd.DataFrame, by: Columns = (), longest: int = 4) -> pd.DataFrame:
    """Returns `by`, `pos`, `length` (capped at `longest`), the `n` of words and their `share` of the class."""
    classes = [*as_list(by), "pos"]
    capped = words.assign(length=words["length"].clip(upper=longest))
    counts = capped.groupby([*classes, "length"], observed=True).size().reset_index(name="n")
    return counts.assign(
        share=counts["n"] / counts.groupby(classes, observed=True)["n"].transform("sum")
    )


def share_of_shortest(words: pd.DataFrame, by: Columns = ()) -> pd.DataFrame:
    """Returns `by`, the number of `words`, and `percent_length_1`."""
    return pd.DataFrame(
        labels | {"words": len(rows), "percent_length_1": 100 * (rows["length"] == 1).mean()}
        for labels, rows in split(words, by)
    )


def data_checks(words: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """Returns `by`, the numbers of `words` and `sentences`, the range of readers per word where known, the
    share of means that are zero, and how often `tfd` is below `ffd` + `sfd`, which zero-filled means rule out.
    """
    parts = []
    for labels, rows in split(words, by):
        checks = {"words": len(rows), "sentences": rows["sentence_id"].nunique()}
        if "n_readers" in rows:
            checks |= {
                "fewest_readers": rows["n_readers"].min(),
                "most_readers": rows["n_readers"].max(),
            }
        checks |= {f"{measure}_zero": (rows[measure] == 0).mean() for measure in as_list(measures)}
        if {"ffd", "sfd", "tfd"} <= set(rows) and "ffd_n" not in rows:
            checks["tfd_too_small"] = (rows["tfd"] < rows["ffd"] + rows["sfd"] - 0.01).sum()
        parts.append((labels, pd.DataFrame([checks])))
    return stack(parts)


def noise_ceiling(words: pd.DataFrame, measures: Columns, by: Columns = ()) -> pd.DataFrame:
    """The highest R² that any model of word means could reach, given that each mean is over a few readers.

    Returns `by`, `measure` and `ceiling`: 1 - mean(SD² / (readers - 1)) / variance of the means. It is rough,
    and a little low, since it counts a reader's overall pace as noise although that moves all words alike.
    """
    parts = []
    for labels, rows in split(words, by):
        for measure in as_list(measures):
            readers = rows.get(f"{measure}_n", rows["n_readers"])
            noise = (rows[f"{measure}_sd"] ** 2 / (readers - 1))[readers > 1].mean()
            parts.append(
                (
                    labels,
                    pd.DataFrame(
                        [{"measure": measure, "ceiling": 1 - noise / rows[measure].var()}]
                    ),
                )
            )
    return stack(parts)
