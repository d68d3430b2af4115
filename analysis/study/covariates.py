"""What a study's covariates are: numbers or categories, and on which scale."""

import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.reading.cells import NUMBER
from analysis.reading.columns import KEYS

# No log of a frequency is as high, and any text has words with a higher rate per million.
HIGHEST_LOG = 50
NEIGHBOURS_FREQUENCIES = ["previous_frequency", "next_frequency"]


def frequency_rates(words: pd.DataFrame) -> list[str]:
    """The columns of frequencies that are rates. Loading renames a log to `log_frequency`."""
    numbers = words.filter(["frequency", *NEIGHBOURS_FREQUENCIES]).select_dtypes("number")
    is_rate = numbers.max() > HIGHEST_LOG
    if "frequency" in numbers and not is_rate["frequency"]:  # It was declared a rate.
        is_rate[:] = True
    return list(numbers.columns[is_rate & (numbers.min() >= 0)])


def with_typed_covariates(rows: pd.DataFrame, covariates: list[str]) -> pd.DataFrame:
    """`trial` as a number. Numbers with a unit, or among words, are refused as no categories."""
    for name in rows.filter(covariates).select_dtypes(exclude=["number", "bool"]):
        labels = pd.Series(rows[name].dropna().unique()).astype(str)
        units = labels.str.lower().str.extract(f"^[<>~$£€]? ?{NUMBER} ?(?P<unit>\\D*)$")["unit"]
        if name == "trial" and labels.str.isdecimal().all():
            rows = rows.assign(trial=rows["trial"].astype(str).astype("int64"))
        elif name == "trial" or (name not in KEYS and _are_mostly_alike(units)):
            odd = labels[units != ""].tolist() or labels.tolist()
            raise GazeError(
                f"The covariate {name} has {odd[0]!r}, which is not a plain number. Save it as "
                "numbers, with an empty cell for no value; or, for categories, as words."
            )
    return rows


def with_frequency_scale(
    rows: pd.DataFrame, scale: str | None, is_covariate: bool, log: Log
) -> pd.DataFrame:
    """A `frequency` that is a log already becomes `log_frequency`, which nothing logs again."""
    if "frequency" not in rows or not pd.api.types.is_numeric_dtype(rows["frequency"]):
        return rows
    lowest, highest = rows["frequency"].agg(["min", "max"])
    if lowest < 0 and scale == "rate":
        raise GazeError(f"frequency is as low as {lowest:g}, and so is no rate.")
    if lowest < 0 and highest > HIGHEST_LOG and not scale:
        raise GazeError(
            f"frequency runs from {lowest:g} to {highest:g}, which is neither a rate nor a log. "
            "If a negative value stands for none, leave that cell empty."
        )
    if scale == "rate" or (not scale and lowest >= 0 and highest > HIGHEST_LOG):
        return rows
    if not scale and lowest >= 0 and is_covariate:
        raise GazeError(
            f"frequency runs from {lowest:g} to {highest:g}, so it may be a rate per million, or a "
            "log such as Zipf's. Say which with data.frequency_scale: rate, or log."
        )
    if "log_frequency" in rows:
        raise GazeError("frequency is a log, and the data has log_frequency too. Rename one.")
    if not scale:
        log.note(f"frequency runs from {lowest:g} to {highest:g}, and was taken to be a log.")
    return rows.rename(columns={"frequency": "log_frequency"})


def _are_mostly_alike(units: pd.Series) -> bool:
    """Whether half of the labels are numbers with one unit or none. 1a and 1b are names."""
    counts = units.value_counts()
    alike = counts.get("", 0) + max(counts.drop("", errors="ignore"), default=0)
    return alike > 1 and 2 * alike >= len(units) and (len(counts) <= 1 or "" in counts)
