"""Decide whether covariates are numeric or categorical, and whether frequencies are logs."""

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.reading.cells import NUMBER
from analysis.reading.columns import KEYS

# A log frequency is never this high, and every text has words with a higher rate per million.
HIGHEST_LOG = 50
NEIGHBOURS_FREQUENCIES = ["previous_frequency", "next_frequency"]


def frequency_rates(words: pd.DataFrame) -> list[str]:
    """Return the names of the frequency columns that hold rates, as opposed to logs.

    If `frequency` held logs, `with_frequency_scale` has already renamed it to `log_frequency`.
    """
    numbers = words.filter(["frequency", *NEIGHBOURS_FREQUENCIES]).select_dtypes("number")
    is_rate = numbers.max() > HIGHEST_LOG
    # The study declared the low values to be rates, so the other columns are rates too.
    if "frequency" in numbers and not is_rate["frequency"]:
        is_rate[:] = True
    return list(numbers.columns[is_rate & (numbers.min() >= 0)])


def with_typed_covariates(rows: pd.DataFrame, covariates: list[str]) -> pd.DataFrame:
    """Return the rows with `trial` converted to integers, if it is a covariate.

    A text covariate is refused if it holds numbers with a unit (such as 14%), or mostly numbers
    with a few words. It would otherwise be modelled as categories by mistake.
    """
    for name in rows.filter(covariates).select_dtypes(exclude=["number", "bool"]):
        labels = pd.Series(rows[name].dropna().unique()).astype(str)
        units = labels.str.lower().str.extract(f"^[<>~$£€]? ?{NUMBER} ?(?P<unit>\\D*)$")["unit"]
        if name == "trial" and labels.str.isdecimal().all():
            rows = rows.assign(trial=rows["trial"].astype(str).astype("int64"))
        elif name == "trial" or (name not in KEYS and _are_mostly_alike(units)):
            odd = labels[units != ""].tolist() or labels.tolist()
            raise GazeError(
                f"The covariate {name} has {odd[0]!r}, which is not a plain number. If the "
                "covariate is numeric, save plain numbers and leave missing values empty. If it is "
                "categorical, use words for its levels."
            )
    return rows


def with_frequency_scale(
    rows: pd.DataFrame, scale: str | None, is_covariate: bool, log: Log
) -> pd.DataFrame:
    """Return the rows with `frequency` renamed to `log_frequency` if its values are logs.

    The new name keeps later steps from taking the log again. If the study does not give the
    `scale`, it is inferred from the range of the values.
    """
    if "frequency" not in rows or not pd.api.types.is_numeric_dtype(rows["frequency"]):
        return rows
    lowest, highest = rows["frequency"].agg(["min", "max"])
    if lowest < 0 and scale == "rate":
        raise GazeError(
            f"`frequency` has negative values (the lowest is {lowest:g}), so it cannot be a rate. "
            "If the values are logs, set `data.frequency_scale: log`."
        )
    if lowest < 0 and highest > HIGHEST_LOG and not scale:
        raise GazeError(
            f"`frequency` ranges from {lowest:g} to {highest:g}, so it is neither a rate nor a "
            "log. If negative numbers stand for missing values, leave those cells empty."
        )
    if scale == "rate" or (not scale and lowest >= 0 and highest > HIGHEST_LOG):
        return rows
    if not scale and lowest >= 0 and is_covariate:
        raise GazeError(
            f"`frequency` ranges from {lowest:g} to {highest:g}, so it may be a rate per million "
            "or a log, such as a Zipf value. Set data.frequency_scale to `rate` or `log`."
        )
    if "log_frequency" in rows:
        raise GazeError(
            "`frequency` holds logs, and the data also has a column `log_frequency`. Rename one of "
            "the two columns."
        )
    if not scale:
        log.note(f"frequency runs from {lowest:g} to {highest:g}, and was taken to be a log.")
    return rows.rename(columns={"frequency": "log_frequency"})


def _are_mostly_alike(units: pd.Series) -> bool:
    """Return whether at least half of the labels are plain numbers or numbers with the same unit.

    Labels such as 1a and 1b have different suffixes, so they count as names.
    """
    counts = units.value_counts()
    alike = counts.get("", 0) + max(counts.drop("", errors="ignore"), default=0)
    return alike > 1 and 2 * alike >= len(units) and (len(counts) <= 1 or "" in counts)
