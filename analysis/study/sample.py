"""Select the rows that enter a study's reader-level models, and count the excluded data."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError
from analysis.core.log import EVERYTHING, Log, condition_labels
from analysis.core.normalize import apply_rule, responses_of, values_of
from analysis.core.schema import MEASURES, READING_KEY, trial_ids
from analysis.reading.conventions import ALL_FIXATED
from analysis.reading.exclusions import Screen
from analysis.reading.loader import Recording
from analysis.reading.options import Region
from analysis.reading.regions import ALL_WORDS, LACKS_REGION, Spanning, members_of, stack_regions
from analysis.reading.selection import LEFT_OUT
from analysis.study.study_file import Study

WHOLE_TRIAL = "whole trial"


class Sample:
    """The cleaned rows of each region, from which the reader-level models are fitted.

    The words of a region are combined before cleaning, so that limits on durations apply to the
    region's values and not to those of single words.

    Attributes
    ----------
    rows : DataFrame
        The cleaned observations of all regions. The column `region` names each row's region.
    by : list of str
        The columns for whose levels separate models are fitted.
    remarks : list of str
        The notes that were added to the log while the regions were formed.
    of_trials : list of str
        The outcomes that have one value per trial.
    """

    def __init__(
        self,
        readings: pd.DataFrame,
        recording: Recording,
        study: Study,
        screen: Screen,
        covariates: list[str],
        logged: list[str],
        lags: list[str],
        log: Log,
    ) -> None:
        self._study = study
        self._screen = screen
        self._covariates = covariates
        self._logged = logged
        self._lags = lags
        self._log = log
        self._trials = readings.filter(["participant", "trial", "task", *study.factors])

        members = self._members(readings, recording)
        of_trials = [name for name in study.outcomes if _is_of_trials(readings, name, members)]
        of_words = readings.assign(**dict.fromkeys(of_trials, np.nan))
        earlier = log.remarks
        self._parts = dict(self._regions(of_words, members, recording)) or {ALL_WORDS: of_words}
        self.remarks = [remark for remark in log.remarks if remark not in earlier]
        self.of_trials = list(of_trials)
        if of_trials:
            self._parts[WHOLE_TRIAL] = _one_row_per_trial(readings, study, of_trials)

        cleaned = {}
        for name, rows in self._parts.items():
            # `Experiment` has already logged the cleaning of the table of all words.
            its_log = Log() if name == ALL_WORDS else log
            cleaned[name] = screen.apply(rows, its_log, f"the region {name}")
        self.rows = stack_regions(cleaned)
        self.by = list(study.by) if list(cleaned) == [ALL_WORDS] else ["region", *study.by]

    def trials_left_out(self) -> pd.DataFrame:
        """Return the number of trials in each condition that were read, excluded and kept.

        The columns are `unit`, `step`, `condition` and `count`. The steps that excluded whole
        trials come first. The steps that excluded only fixations or words come last, and `unit`
        says what they count.
        """
        trial = trial_ids(self._trials)
        left = self._log.by_condition(self._trials, trial.groupby(trial).size() > 0)
        steps = [
            (unit, exclusion.reason, counts)
            for exclusion in self._log.exclusions
            for unit, counts in exclusion.by_condition.items()
            if counts and exclusion.of == EVERYTHING
        ]
        of_trials = [step for step in steps if step[0] == "trial"]
        came_in = pd.DataFrame([left, *(counts for _, _, counts in of_trials)]).sum().to_dict()
        steps = [
            ("trial", "came in", came_in),
            *of_trials,
            ("trial", "kept", left),
            *(
                ("trial", f"of those, not in {exclusion.of}", exclusion.by_condition["trial"])
                for exclusion in self._log.exclusions
                if exclusion.reason == LACKS_REGION
            ),
            *(step for step in steps if step[0] != "trial"),
        ]
        counts = pd.DataFrame([counts for _, _, counts in steps]).fillna(0).astype(int)
        in_order = _conditions_in_order(self._trials, list(self._study.factors))
        counts = counts.filter(dict.fromkeys([*in_order, *counts]))
        labels = pd.MultiIndex.from_tuples([step[:2] for step in steps], names=["unit", "step"])
        return _in_long_form(counts.set_axis(labels))

    def values_left_out(self) -> pd.DataFrame:
        """Return the number of values of each measure that were read, excluded and modelled.

        The columns are `region`, `measure`, `step`, `condition` and `count`.
        """
        tables = {name: self._steps_of(rows) for name, rows in self._parts.items()}
        table = pd.concat(tables, names=["region"]).fillna(0).astype(int)
        return _in_long_form(table)

    def _members(self, readings: pd.DataFrame, recording: Recording) -> dict[str, pd.Series]:
        if "position" in recording.made_up:
            _refuse_places(self._study.regions, readings)
        return members_of(self._study.regions, readings, self._places(readings), self._log)

    def _places(self, readings: pd.DataFrame) -> pd.DataFrame:
        return readings.filter(
            dict.fromkeys([*READING_KEY, "task", "item", *self._study.conditions])
        )

    def _regions(
        self, readings: pd.DataFrame, members: Mapping[str, pd.Series], recording: Recording
    ) -> Iterator[tuple[str, pd.DataFrame]]:
        study = self._study
        spanning = Spanning(
            conditions=study.conditions,
            measures=study.measures,
            summed=[name for name, kind in study.outcomes.items() if kind in ("duration", "count")],
            covariates=self._covariates,
            logged=self._logged,
            lags=self._lags,
            hits=recording.hits,
            lacks_unfixated=recording.skipping_doubt == ALL_FIXATED,
        )
        for name, is_inside in members.items():
            region = study.regions[name]
            rows = readings[is_inside]
            if not region.by_word and "position" not in recording.made_up:
                rows = spanning.rows_of(
                    name, readings, self._places(readings), is_inside, self._log
                )
                rows = rows.assign(token=rows.groupby(["item", "position", "word"]).ngroup())
                rows = apply_rule(rows, "drop")
            if region.column in recording.of_fixated_words and not region.offset:
                self._log.note(
                    f"The region {name} is marked on fixations, so trials in which it was not "
                    "fixated lack it, and its skipping is not analysed."
                )
                rows = rows.assign(skipped=np.nan)
            yield name, rows

    def _steps_of(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return a region's counts, with a row per measure and step and a column per condition."""
        study = self._study
        responses = responses_of(self.rows, study.modelled, study.outcomes, Log())
        condition = condition_labels(rows, list(study.factors))
        in_order = _conditions_in_order(rows, list(study.factors))

        def counted(rows: pd.DataFrame) -> pd.DataFrame:
            values = values_of(rows, responses, Log())
            return values.groupby(condition).count().reindex(in_order).fillna(0).T

        stages = {"no value": rows} | dict(self._screen.steps(rows, Log()))
        *_, cleaned = stages.values()
        if self._covariates:
            stages["a covariate is empty"] = cleaned.dropna(subset=self._covariates)
        names = [response.name for response in responses]
        left = pd.DataFrame(condition.value_counts()[in_order].to_dict(), index=names)
        steps = {"came in": left}
        for reason, stage in stages.items():
            now = counted(stage)
            steps[reason] = left - now
            left = now
        table = pd.concat(steps | {"modelled": left}, names=["step", "measure"]).swaplevel()
        has_values = counted(rows).sum(axis="columns") > 0
        return table.loc[has_values.index[has_values]]


def _refuse_places(regions: Mapping[str, Region], readings: pd.DataFrame) -> None:
    """Refuse regions that need word positions. This is called when the data has no positions.

    Such data can only have regions that select rows by a column's value or by a 0/1 flag.
    """
    for name, region in regions.items():
        is_flag = region.column and readings[region.column].dropna().isin([0, 1]).all()
        if region.offset or (region.value is None and not is_flag):
            raise GazeError(
                f"The region {name!r} goes by positions, but the data has no word positions. Name "
                "their column as position under data.columns, or define the region by a `column` "
                "and a `value`."
            )


def _is_of_trials(readings: pd.DataFrame, outcome: str, members: Mapping[str, pd.Series]) -> bool:
    """Return whether the outcome has one value per trial, as the answer to a question does.

    The value may be repeated on the trial's words, or be given on a single word that is outside
    every region.
    """
    trials = readings[outcome].groupby(trial_ids(readings))
    if trials.nunique().max() > 1:
        return False
    in_regions = [readings.loc[is_inside, outcome].count() for is_inside in members.values()]
    return trials.count().max() > 1 or (bool(members) and not any(in_regions))


def _one_row_per_trial(readings: pd.DataFrame, study: Study, outcomes: list[str]) -> pd.DataFrame:
    """Return one row per trial, in which the columns that describe single words are empty."""
    readings = readings.drop(columns=LEFT_OUT, errors="ignore")
    trial = trial_ids(readings)
    readings = readings.assign(**readings[outcomes].groupby(trial).transform("first"))
    varies = (readings.groupby(trial).nunique(dropna=False) > 1).any()
    of_words = {*varies.index[varies], *readings.filter([*MEASURES, *study.outcomes])}
    for name in of_words & set(study.conditions):
        raise GazeError(
            f"{outcomes[0]} has one value per trial, but {name} changes within a trial. Remove "
            f"{name} from `factors` or `by`, or analyse this outcome in a separate study."
        )
    rows = readings[~trial.duplicated()]
    rows = rows.assign(**dict.fromkeys(of_words - set(outcomes), np.nan))
    return rows.assign(token=rows.groupby("item").ngroup())


def _conditions_in_order(rows: pd.DataFrame, factors: list[str]) -> list[str]:
    cells = rows[factors].drop_duplicates().sort_values(factors)
    return list(condition_labels(cells, factors).unique())


def _in_long_form(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis(columns="condition").stack().reset_index(name="count")
