"""Compare our model with the CatBoost model of Li et al. (2023), on the same rows and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.cache import map_cached, stored
from analysis.core.schema import WORD_KEY
from analysis.prediction.cross_validation import (
    Job,
    assess,
    fitting_arguments,
    held_out_predictions,
)
from analysis.prediction.problem import (
    Folds,
    Problem,
    Split,
)
from analysis.prediction.regressors import settings_name
from analysis.study.experiment import Experiment
from analysis.study.features import (
    first_problem,
    words_by_group,
)
from analysis.text.context import surroundings
from replications.li2023.layout import EDGES
from replications.li2023.layout_features import layout_features, predict_with_layout

REFERENCE = "paper"
# This variant is the authors' CatBoost, fitted to the square root of the target.
LOSS_ONLY = "loss only"
SHIFT = 25  # In ms. It is added before the square root is taken. Our model adds about as much.

SPLITS: list[Split] = ["rows", "sentences", "passages"]
# The splits on which each variant of the two models is run.
THEIR_VARIANTS: dict[str, list[Split]] = {REFERENCE: SPLITS, LOSS_ONLY: ["sentences"]}
OUR_VARIANTS: dict[str, list[Split]] = {
    "text only": ["sentences", "passages"],
    "text, task and place": ["sentences"],
    "ours": SPLITS,
}


@dataclass(frozen=True)
class Contest:
    """A prediction problem, with the additional features that our model uses.

    `text` has the features of the text, and `setting` has the features of the experiment, such as
    the task. `places` has the columns from which the page layout is inferred. These tables may have
    more rows than the problem, because they include the words that are not predicted.
    """

    problem: Problem
    text: pd.DataFrame
    setting: pd.DataFrame
    places: pd.DataFrame | None

    @property
    def targets(self) -> pd.DataFrame:
        """The problem's targets, with a row for every word of the text."""
        return self.problem.targets.reindex(self.text.index)

    def fold_of_row(self, folds: Folds) -> pd.Series:
        """Return the fold in which each word is held out, or -1 for a word without targets."""
        has_target = self.problem.targets.notna().any(axis="columns")
        sentences = self.problem.sentences[has_target]
        fold = pd.Series(folds.assign(sentences), sentences.index)
        return fold.reindex(self.text.index, fill_value=-1)


def contests_of(experiment: Experiment) -> list[Contest]:
    """Return a `Contest` for each group.

    Words that the study excludes are kept as context for other words, but have no targets.
    """
    groups = words_by_group(experiment.whole_text, experiment.study)
    return [_contest(rows, experiment, group) for group, rows in groups.items()]


def line_edges(experiment: Experiment) -> pd.DataFrame:
    """Return each word's probability of being at the edge of a line, paragraph or page.

    The columns cover the start of a line, the end of a line, the end of a paragraph and the end of
    a page. The probabilities are inferred from the eye movements on other sentences.
    """
    calls = [
        {
            "features": contest.text.join(contest.setting),
            "targets": contest.targets,
            "places": contest.places,
        }
        for contest in contests_of(experiment)
    ]
    columns = [f"layout_{name}" for name in EDGES]
    layouts = pd.concat(map_cached(layout_features, calls, "layouts"))[columns]
    key = [*experiment.study.conditions, *WORD_KEY]
    edges = experiment.whole_text[key].join(layouts)
    return experiment.words[key].merge(edges, how="left")[columns]


class Entry(NamedTuple):
    """Identifies one row of the results. `contest` is an index into the list of contests."""

    contest: int
    split: Split
    measure: str
    model: str


# The fold of each row, for each contest (by index) and split.
FoldsOfRows = dict[tuple[int, Split], pd.Series]
# Held-out predictions, for the rows where the entry's target is known.
Predictions = dict[Entry, np.ndarray]


@stored
def compare_models(
    contests: Sequence[Contest], measures: Sequence[str], folds: Folds, exact: bool = False
) -> pd.DataFrame:
    """Return the held-out error of each variant of the authors' model and of our model.

    The model named `paper` uses the authors' settings on held-out sentences, which is the main
    comparison. The other fits of the authors' model use the fast settings, unless `exact` is true.

    The columns are `group`, `measure`, `split`, `model`, the columns of `assess`, and the
    `settings` of the authors' model. `gain` is relative to the model named `paper`.
    """
    fold_of_row: FoldsOfRows = {}
    for number, contest in enumerate(contests):
        for split in SPLITS:
            fold_of_row[number, split] = contest.fold_of_row(replace(folds, split=split))

    entries = _entries(contests, measures)
    predictions = _our_predictions(contests, fold_of_row, folds.count)
    theirs = {
        entry: _their_job(contests[entry.contest], entry, folds, exact)
        for entry in entries
        if entry.model in THEIR_VARIANTS
    }
    predictions |= _their_predictions(theirs, fold_of_row)

    rows = []
    for entry in entries:
        problem = contests[entry.contest].problem
        target = problem.targets[entry.measure].dropna()
        labels = {
            "group": problem.labels["group"],
            "measure": entry.measure,
            "split": entry.split,
            "model": entry.model,
        }
        scores = assess(
            target.to_numpy(),
            predicted=predictions[entry],
            reference=predictions[entry._replace(model=REFERENCE)],
            sentences=problem.sentences[target.index],
        )
        settings = settings_name(theirs[entry].exact) if entry in theirs else ""
        rows.append(labels | scores | {"settings": settings})
    return pd.DataFrame(rows)


def inputs(contest: Contest, variant: str) -> dict[str, pd.DataFrame | None]:
    """Return the `features` and `places` that this variant of our model may use."""
    if variant == "text only":
        return {"features": contest.text, "places": None}
    features = contest.text.join(contest.setting)
    if variant == "ours":
        return {"features": features, "places": contest.places}
    return {"features": features, "places": None}


def _contest(rows: pd.DataFrame, experiment: Experiment, group: str) -> Contest:
    study = experiment.study
    predicted = rows[rows["length"] > 0] if experiment.data.drop_zero_length else rows
    problem = first_problem(predicted, study, group)
    text = surroundings(rows, study.conditions)

    condition = pd.Series(0, rows.index)
    if study.splits:
        condition = rows.groupby(study.splits, observed=True).ngroup()
    setting = pd.get_dummies(condition, prefix="condition", drop_first=True).assign(
        place=rows["sentence_id"].groupby(condition).rank(method="first", pct=True),
        repetitions=np.log1p(rows.groupby([condition, "word_type"]).cumcount()),
    )
    if not study.prediction.layout:
        return Contest(problem, text, setting, None)

    ends_sentence = rows["sentence_id"].diff(-1) != 0
    places = pd.DataFrame({"sentence": rows["sentence_id"], "condition": condition})
    places["pause"] = np.where(ends_sentence, 2, text["marks_after"] > 0)
    places["width"] = text["width"].astype(int)
    return Contest(problem, text, setting, places)


def _entries(contests: Sequence[Contest], measures: Sequence[str]) -> list[Entry]:
    """List every combination of contest, split, measure and model that is scored, in order."""
    models = THEIR_VARIANTS | OUR_VARIANTS
    entries = []
    for number, split in product(range(len(contests)), SPLITS):
        targets = measures
        if split == "rows":
            # The SDs are predicted only on this split, because only it has published values.
            targets = list(contests[number].problem.targets)
        for measure, model in product(targets, models):
            if split in models[model]:
                entries.append(Entry(number, split, measure, model))
    return entries


def _their_job(contest: Contest, entry: Entry, folds: Folds, exact: bool) -> Job:
    problem = contest.problem
    if entry.model == LOSS_ONLY:
        problem = replace(problem, targets=np.sqrt(problem.targets + SHIFT))
    is_main_reference = entry.model == REFERENCE and entry.split == "sentences"
    folds = replace(folds, split=entry.split)
    return Job(problem, entry.measure, "gbdt", folds, exact=exact or is_main_reference)


def _their_predictions(jobs: dict[Entry, Job], fold_of_row: FoldsOfRows) -> Predictions:
    """Return the held-out predictions of the authors' CatBoost, fitted to each target alone."""
    calls = []
    for entry, job in jobs.items():
        folds = fold_of_row[entry.contest, entry.split].loc[job.features.index]
        calls.append(fitting_arguments(job) | {"folds": folds.to_numpy()})
    results = map_cached(held_out_predictions, calls, "the reference model")

    predictions = {}
    for entry, predicted in zip(jobs, results, strict=True):
        if entry.model == LOSS_ONLY:
            predicted = predicted**2 - SHIFT
        predictions[entry] = predicted
    return predictions


def _our_predictions(
    contests: Sequence[Contest], fold_of_row: FoldsOfRows, fold_count: int
) -> Predictions:
    """Return the held-out predictions of our model, fitted to all targets at once in each fold."""
    runs = []
    # The slowest variant goes first, so that no core waits long at the end.
    for variant in reversed(OUR_VARIANTS):
        for number, split in product(range(len(contests)), OUR_VARIANTS[variant]):
            runs.append((variant, number, split))

    calls = []
    for variant, number, split in runs:
        contest = contests[number]
        arguments = inputs(contest, variant) | {"targets": contest.targets}
        for fold in range(fold_count):
            held_out = fold_of_row[number, split].to_numpy() == fold
            calls.append(arguments | {"held_out": held_out})
    results = iter(map_cached(predict_with_layout, calls, "our model"))

    predictions = {}
    for variant, number, split in runs:
        all_folds = pd.concat([next(results) for _ in range(fold_count)])
        for measure, target in contests[number].problem.targets.items():
            predicted = all_folds.loc[target.dropna().index, measure]
            predictions[Entry(number, split, measure, variant)] = predicted.to_numpy()
    return predictions
