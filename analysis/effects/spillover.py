"""Add the covariates of earlier words, and regress reading times on them and the word's own."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from analysis.core.errors import GazeError, name_row
from analysis.core.formula import StatedTerms
from analysis.core.frames import (
    Columns,
    as_list,
    checked,
    copies_of_text,
    logs_to_take,
    require_frame,
    require_numbers,
)
from analysis.core.log import Log
from analysis.core.mixed.population import require_count
from analysis.core.schema import DURATIONS, MEASURES, MOST_LAGS, bare, lag_name
from analysis.effects.reader_effects import reader_effects

LAG = r"\blag(\d)_"  # The start of a `lag_name`.


def corpus_regression(
    rows: pd.DataFrame,
    measures: Columns,
    covariates: Columns,
    spillover: int = 0,
    *,
    factors: Columns = (),
    by: Columns = (),
    participant: str = "participant",
    text: str = "text",
    position: str = "position",
    logged: Columns | None = None,
    fixed: str | None = None,
    keep_last_words: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Estimate how reading times change with each word's covariates, and with earlier words'.

    If the rows have the column `participant`, they get the models of `reader_effects`. Otherwise
    they are word means. Those get a linear mixed model of the untransformed means, with random
    intercepts for sentence and word type. That model does not generalise to other readers.

    Parameters
    ----------
    rows : DataFrame
        A table with a row for each word, or for each reader and word. Word means use the columns
        `sentence` and `word` if the table has them.
    measures : str or list of str
        The durations to model, in ms.
    covariates : str or list of str
        The predictors, such as length, frequency and surprisal.
    spillover : int
        The number of earlier words whose covariates are added, up to 5. They never come from
        another text, so the first words of each text are left out, and counted in a note.
    factors, by : str or list of str, optional
        The factors to adjust for, and the columns whose levels get their own models.
    participant, text, position : str
        The columns of the reader, the text, and the word's number in its text.
    logged : str or list of str, optional
        The covariates that enter as log(1 + value), together with their lags. The default is the
        covariates that span orders of magnitude.
    fixed : str, optional
        Terms that replace the factors and covariates, as in `reader_effects`. The lags of the
        covariates that it names are added as main effects.
    keep_last_words : bool
        Whether to model the last word of each sentence. By default it is left out, because readers
        pause there, and the covariates would take the credit for that pause. Such a word has a
        `relative_position` of 1, or else its `word` ends in a full stop, ! or ?.
    **settings
        Other arguments of `reader_effects`, such as `random` or `adjust`. Word means cannot
        have a `transform`.

    Returns
    -------
    DataFrame
        A row for each `measure`, numeric `covariate` and `lag`. Lag 0 is the word itself.

        - `logged`: whether the covariate's unit is that of log(1 + value)
        - `ms`, `ms_low`, `ms_high`: the effect per unit, with its 95% confidence limits
        - `sd`, `ms_per_sd`, `per_sd_low`, `per_sd_high`: the covariate's SD, and the effect per SD
        - `t`, `df`, `p`, `p_adjusted`: the test, corrected over the measures
        - `n`, `status`: the model's number of rows, and its status

    Notes
    -----
    Each effect is adjusted for all the others. Length, frequency and surprisal are strongly
    correlated, so each effect depends on which of the others are in the model.

    Examples
    --------
    >>> import analysis
    >>> words = analysis.Experiment("example").words.query("task == 'NR'")
    >>> table = analysis.corpus_regression(words, "tfd", "length", spillover=1, factors="group")
    >>> table[["covariate", "lag"]].values.tolist()
    [['length', 0], ['length', 1]]
    """
    require_count("spillover", spillover, 0, MOST_LAGS)
    rows = checked(rows, measures, covariates, factors, by)
    if not as_list(covariates):
        raise GazeError("Name at least one column in `covariates`.")
    for name in set(as_list(measures)) & set(MEASURES) - set(DURATIONS):
        raise GazeError(f"{name} is not a duration. Analyse it with `reader_effects`.")
    if participant != "participant":
        require_frame(rows, [participant])
    if participant not in rows and "transform" in settings:
        raise GazeError("Word means are modelled in ms. Remove the argument `transform`.")
    terms = StatedTerms(fixed)
    names = [name for name in as_list(covariates) if not fixed or name in terms.predictors]
    log = Log(echo=True)
    plain = [name for name in names if name not in terms.transformed]
    logs = logs_to_take(rows, plain, logged, log)
    lags: dict[str, str] = {}
    if spillover:
        readers = list(rows.filter([participant, "trial"])) if participant in rows else []
        conditions = [*as_list(factors), *as_list(by)]
        rows, lags = with_lags(rows, names, spillover, conditions, readers, text, position)
    if not keep_last_words:
        rows = log.drop(rows, ends_sentence(rows), "the word ends a sentence", of="the models")
    design: dict[str, Any] = {
        "factors": factors,
        "covariates": [*names, *lags],
        "fixed": terms.with_lags(lags).fixed,
        "by": by,
        "logged": [*logs, *(lag for lag, name in lags.items() if name in logs)],
    }

    if participant in rows:
        kinds = {name: "duration" for name in as_list(measures) if name not in MEASURES}
        item = "item" if "item" in rows or text not in rows else text
        design |= {"participant": participant, "item": item, "outcomes": kinds}
        results = reader_effects(
            rows.rename(columns={position: "position"}), measures, **design | settings
        )
    else:
        results = reader_effects(**_as_one_reader(rows, measures, text) | design | settings)
    if results.effects.empty:
        raise GazeError(f"No model could be fitted. The first was {results.models['status'][0]}.")
    return _slopes(results.effects, results.models, is_of_readers=participant in rows)


def ends_sentence(rows: pd.DataFrame) -> pd.Series:
    """Return whether each row is known to be the last word of a sentence."""
    if "relative_position" in rows:
        return rows["relative_position"] == 1
    if "word" in rows:
        return rows["word"].astype(str).str.contains(r"[.!?。！？]\W*$")
    return pd.Series(False, rows.index)


def with_lags(
    rows: pd.DataFrame,
    covariates: Sequence[str],
    count: int,
    conditions: Sequence[str],
    trial: Sequence[str] = (),
    text: str = "text",
    position: str = "position",
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Add `count` lags of each covariate that varies within texts.

    A lag is empty if the text has no word at that position. `trial` has the columns that identify
    a reader's trial. Also return the covariate of each new column.
    """
    require_frame(rows, [text, position])
    require_numbers(rows, [position])
    copies = copies_of_text(rows, conditions, [*trial, text, position])
    is_repeat = rows.duplicated([*trial, *copies, text, position])
    if is_repeat.any():
        raise GazeError(
            f"Several rows have {name_row(rows[is_repeat], [*trial, text, position])}, so the "
            "previous word is unclear. Number the words through each text, and name the column of "
            "the readers in `participant`."
        )

    lags, origins = {}, {}
    for name in covariates:
        within = list(dict.fromkeys([*trial, *copies, text]))
        if rows.groupby(within, observed=True)[name].nunique().max() <= 1:
            continue
        # A property of the word can come from any reader, so a reader's missing row does no harm.
        of_text = [*copies, text]
        if rows.groupby([*of_text, position], observed=True)[name].nunique().max() == 1:
            within = of_text
        values = rows.groupby([*within, position], observed=True)[name].first()
        for lag in range(1, count + 1):
            earlier = pd.MultiIndex.from_frame(rows[within].assign(place=rows[position] - lag))
            lags[lag_name(name, lag)] = values.reindex(earlier).set_axis(rows.index)
            origins[lag_name(name, lag)] = name
    for name in set(lags) & set(rows):
        raise GazeError(f"The data already has a column {name!r}. Rename or remove that column.")
    return rows.assign(**lags), origins


def _as_one_reader(words: pd.DataFrame, measures: Columns, text: str) -> dict[str, Any]:
    """Return the arguments with which `reader_effects` fits a model of word means."""
    require_frame(words, [text])
    if "word_type" not in words and "word" in words:
        words = words.assign(word_type=words["word"].astype(str).str.lower().map(bare))
    keys = {
        "sentence_id": [text, *words.filter(["sentence"])],
        "type_id": words.filter(["word_type"]),
    }
    ids = {
        name: words[name] if name in words else words.groupby(list(key), observed=True).ngroup()
        for name, key in keys.items()
        if list(key)
    }
    repeating = [name for name, own in ids.items() if 1 < own.nunique() < len(own)]
    if not repeating:
        raise GazeError("A model of word means needs several sentences. Add a column `sentence`.")
    return {
        "readings": words.assign(**ids, participant=0),
        "measures": measures,
        "outcomes": dict.fromkeys(as_list(measures), "number"),
        "random": " + ".join(f"(1 | {name})" for name in repeating),
    }


def _slopes(effects: pd.DataFrame, models: pd.DataFrame, is_of_readers: bool) -> pd.DataFrame:
    keys = list(effects.loc[:, :"measure"])
    is_slope = (effects["effect"] == effects["term"]) & effects["scale"].ne("log odds")
    if not is_slope.any():
        raise GazeError("No covariate is numeric. Name a column of numbers in `covariates`.")
    slopes = effects[is_slope].merge(models[[*keys, "n"]])
    sizes = slopes[["ms", "ms_low", "ms_high"] if is_of_readers else ["estimate", "low", "high"]]
    table = slopes[keys].assign(
        covariate=slopes["term"].str.replace(LAG, "", regex=True),
        lag=slopes["term"].str.extract(LAG, expand=False).fillna("0").astype(int),
    )
    table["logged"] = slopes["logged"]
    table[["ms", "ms_low", "ms_high"]] = sizes.to_numpy()
    table["sd"] = slopes["sd"]
    table[["ms_per_sd", "per_sd_low", "per_sd_high"]] = sizes.mul(slopes["sd"], axis=0).to_numpy()
    table = table.join(slopes[["t", "df", "p", "p_adjusted", "n", "status"]])
    order = table.groupby([*keys, "covariate"], sort=False, observed=True).ngroup()
    return table.loc[order.sort_values(kind="stable").index].reset_index(drop=True)
