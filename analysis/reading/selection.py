"""Leave out the readers and trials that a study does not want.

This comes before most checks, so that a fault in a practice trial does not stop the analysis.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from analysis.core.errors import GazeError, did_you_mean, listed, name_row, require
from analysis.core.frames import require_numbers
from analysis.core.log import Log
from analysis.core.schema import Answers, trial_ids
from analysis.reading.cells import MISSING, NO_VALUE, TRUTH
from analysis.reading.ids import plain, plain_id, spelt_as
from analysis.reading.naming import Rows
from analysis.reading.options import Clean, Rule

# This column says why the values of a word will be left out, and is empty for other words. The
# row stays, so that its text stays whole. Its categories are the reasons, in order.
LEFT_OUT = "left_out_because"

Levels = Mapping[str, list[str]]


def select_readers(rows: Rows, clean: Clean, answers: Answers, log: Log) -> Rows:
    """Leave out the readers that the study excludes by name or by their accuracy."""
    table = without_readers(rows.table, clean.readers, log)
    if clean.accuracy:
        table = accurate_readers_only(table, answers, clean.accuracy, log)
    return rows.with_table(table)


def select_trials(rows: Rows, factors: Levels, rules: Mapping[str, Rule], log: Log) -> Rows:
    """Keep the trials that have a listed level of each factor, and that meet the `keep` rules."""
    rows = rows.with_table(listed_levels_only(rows.table, factors, log))
    for name, rule in rules.items():
        require([*rows.given, *rows.table, *rows.header], [name])
        column = rows.as_given(name) if name in rows.given else rows.table[name]
        rows = rows.with_table(_kept(rows.table, column, rule, log))
    return rows


def without_readers(
    rows: pd.DataFrame, excluded: Sequence[str], log: Log, participant: str = "participant"
) -> pd.DataFrame:
    """Leave out the rows of the excluded readers."""
    if not excluded:
        return rows
    require(rows, [participant])
    readers = rows[participant].astype(str)
    present = set(readers.unique())
    excluded = list(spelt_as(pd.Series(excluded), list(present)))
    for reader in excluded:
        if reader not in present:
            advice = did_you_mean(reader, sorted(present))
            raise GazeError(f"There is no reader {reader!r} to exclude. {advice}")
    if present <= set(excluded):
        raise GazeError("Every reader is excluded. Shorten the list of readers to leave out.")
    return log.drop(rows, readers.isin(excluded), f"the excluded readers are {', '.join(excluded)}")


def listed_levels_only(rows: pd.DataFrame, factors: Levels, log: Log) -> pd.DataFrame:
    """Leave out each trial or text whose level the study does not list, such as a filler."""
    for factor in rows.filter(factors):
        levels = factors[factor]
        present = sorted(map(str, rows[factor].dropna().unique()))
        if not levels:
            continue
        if not set(levels) <= set(present):
            raise GazeError(
                f"The study gives {factor!r} the levels {levels}, but the data has {present}."
            )
        rows = trials_with(rows, rows[factor], levels, log)
    return rows


def trials_with(rows: pd.DataFrame, labels: pd.Series, wanted: list[str], log: Log) -> pd.DataFrame:
    """Keep the trials in which a row has a wanted label. The log names the other labels."""
    is_out = ~labels.isin(wanted).groupby(trial_ids(rows)).transform("any")
    others = labels[is_out].astype(str).fillna("(empty)").unique()
    return log.drop(rows, is_out, f"{labels.name} is {' or '.join(sorted(others))}")


def require_ids(rows: pd.DataFrame, names: Sequence[str]) -> None:
    """Refuse rows that lack one of these ids."""
    for name in rows.filter(names):
        lacking = rows[rows[name].isna()]
        if len(lacking):
            place = name_row(lacking.drop(columns=name), ["file", "participant", "trial"])
            raise GazeError(
                f"{name} is empty in {len(lacking):,} rows, first at {place}. Fill it in, or leave "
                "such trials out by listing a factor's levels in a study file."
            )


def marked(rows: pd.DataFrame, is_out: pd.Series, reason: str) -> pd.DataFrame:
    """Give these rows this reason in the column LEFT_OUT, unless they already have one."""
    none = pd.Series(index=rows.index, dtype=pd.CategoricalDtype([], ordered=True))
    reasons = rows.get(LEFT_OUT, none).cat.add_categories(reason)
    return rows.assign(**{LEFT_OUT: reasons.mask(is_out & reasons.isna(), reason)})


def reasons_in(rows: pd.DataFrame) -> list[str]:
    """The reasons for which rows have been marked."""
    return list(rows[LEFT_OUT].cat.categories) if LEFT_OUT in rows else []


def without_marked(rows: pd.DataFrame, log: Log) -> pd.DataFrame:
    """Leave out the marked rows altogether."""
    for reason in reasons_in(rows):
        rows = log.drop(rows, rows[LEFT_OUT] == reason, reason)
    return rows.drop(columns=LEFT_OUT, errors="ignore")


def answers_in(reports: list[Rows], sides: Mapping[str, Rows], column: str) -> Answers:
    """Each reader's accuracy, from the tables before any selection, so that fillers count too.

    All side tables that have the `column` of answers are used together. If there are none, the
    first of the `reports` that has the column is used.
    """
    main = reports[0].table
    reports = [report for report in reports if _has_answers(report, column)]
    sides = {name: side for name, side in sides.items() if _has_answers(side, column)}
    if not (reports or sides) or "participant" not in main:
        return Answers()
    if len({tuple(side.ids) for side in sides.values()}) > 1:
        return Answers(unknown=f"{listed(sides)} score answers under different ids; keep one")
    scored = [
        one.table[one.ids].assign(answer=one.given[column]) for one in sides.values() or reports[:1]
    ]
    rows = pd.concat(scored, ignore_index=True)
    if not sides:  # Each row of a trial repeats the trial's answer.
        rows = rows[~rows[["answer"]].assign(trial=trial_ids(rows)).duplicated()]

    cells = rows["answer"].astype(str).fillna("").str.lower()
    scores = pd.to_numeric(cells.replace(TRUTH).str.replace(",", "."), errors="coerce")
    odd = cells[~scores.between(0, 1) & ~cells.isin(MISSING)]
    if len(odd):
        return Answers(
            unknown=f"an answer is scored {odd.iloc[0]!r}, and not from 0 to 1; if that means "
            "that no question was asked, list it under data.missing"
        )
    table = scores.groupby(_ids(rows["participant"])).agg(questions="count", accuracy="mean")
    readers = pd.Series(main["participant"].unique()).astype(str)
    return Answers(table.reindex(_ids(readers)).set_axis(readers), unknown="")


def accurate_readers_only(
    rows: pd.DataFrame, answers: Answers, lowest: float, log: Log
) -> pd.DataFrame:
    """Leave out the readers whose accuracy is below `lowest`. Readers without answers stay."""
    if answers.unknown:
        raise GazeError(f"clean.accuracy cannot be applied: {answers.unknown}.")
    accuracy = rows["participant"].astype(str).map(answers.readers["accuracy"])
    is_below = accuracy < lowest - 1e-9  # A mean that is at the limit may be rounded down.
    if is_below.all():
        raise GazeError(f"Every reader's accuracy is below {lowest:.0%}. Lower clean.accuracy.")
    if unscored := list(rows.loc[accuracy.isna(), "participant"].unique()):
        log.note(
            f"Readers without answers were kept, with accuracy not checked: {listed(unscored)}."
        )
    reason = f"accuracy was below {100 * lowest:g}%"
    if not is_below.any():
        log.note(f"No reader's {reason}.")
    names = listed(rows.loc[is_below, "participant"].unique())
    return log.drop(rows, is_below, f"{reason} for {names}")


def _kept(table: pd.DataFrame, column: pd.Series, rule: Rule, log: Log) -> pd.DataFrame:
    """Leave out each trial in which all rows fail the rule, and mark the other rows that fail."""
    name = column.name
    fails = ~_passes(column, rule)
    if fails.all():
        raise GazeError(f"keep leaves nothing: {name} is never {rule}. {_examples(column)}")
    trial = trial_ids(table)
    is_out = fails.groupby(trial).transform("all")
    is_empty = column.isna().groupby(trial).transform("all")
    table = log.drop(table, is_out & is_empty, f"{name} is empty")
    table = log.drop(table, is_out[table.index], f"{name} is not {rule}")
    fails = fails[table.index]
    return marked(table, fails, f"{name} is not {rule}") if fails.any() else table


def _passes(column: pd.Series, rule: Rule) -> pd.Series:
    if rule.values:
        return _is_among(column, rule.values)
    require_numbers(column.to_frame(), [column.name])
    passes = column.notna()
    if rule.above is not None:
        passes &= column > rule.above
    if rule.below is not None:
        passes &= column < rule.below
    return passes


def _is_among(column: pd.Series, values: list[str]) -> pd.Series:
    """Whether each cell has one of the values. The value NA also matches an empty cell."""
    spellings = {label: plain(str(label)) for label in column.dropna().unique()}
    for value in values:
        if value not in NO_VALUE and plain(value) not in spellings.values():
            raise GazeError(f"keep: {column.name} is never {value!r}. {_examples(column)}")
    wanted = set(map(plain, values))
    is_among = column.isin([label for label in spellings if spellings[label] in wanted])
    if set(values) & set(NO_VALUE):
        return is_among | column.isna()
    return is_among


def _examples(column: pd.Series) -> str:
    return f"Its values include {', '.join(map(str, column.dropna().unique()[:8]))}."


def _has_answers(rows: Rows, column: str) -> bool:
    return column in rows.given and "participant" in rows.table


def _ids(readers: pd.Series) -> pd.Series:
    return readers.astype(str).map(plain_id)
