"""An experiment's words -> prediction problems."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.errors import GazeError, did_you_mean, require
from analysis.experiment import Experiment
from analysis.labels import ONLY_GROUP
from analysis.prediction.features import condition_table, predictor_table
from analysis.prediction.holdout import layout_features
from analysis.prediction.layout import EDGES
from analysis.prediction.problem import Contest, Folds, Problem, Split
from analysis.schema import WORD_KEY
from analysis.stats.frames import split
from analysis.study import Study
from analysis.text.annotation import locate_model
from analysis.text.embeddings import word_embeddings
from analysis.text.spacing import passages
from analysis.text.surroundings import surroundings


def prediction_folds(study: Study, split: Split | None = None) -> Folds:
    """The study's folds, of its own kind unless another is named."""
    return Folds(split or study.prediction.split, study.prediction.folds, study.seed)


def targets_of(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The study's measures, and their SDs where they vary."""
    names = [name for measure in study.graded_measures for name in (measure, f"{measure}_sd")]
    targets = words.filter(names)
    return targets.loc[:, (targets.nunique() > 1) | targets.columns.isin(study.measures)]


def plain_problems(experiment: Experiment) -> list[Problem]:
    """A problem for each group, with its first surprisal and no embeddings."""
    study = experiment.study
    groups = _groups(_in_file_order(experiment.words), study)
    return [_first_problem(rows, study, group) for group, rows in groups.items()]


def prediction_problems(experiment: Experiment) -> list[Problem]:
    """A problem for each group and each of its surprisals and embeddings, labelled by those."""
    study = experiment.study
    problems: list[Problem] = []
    for group, rows in _groups(_in_file_order(experiment.words), study).items():
        plain = _by_surprisal(rows, study, group)
        problems += plain.values()
        for name, model in study.prediction.embeddings.get(group, {}).items():
            # A model's embeddings go with its own surprisal.
            problem = plain.get(name) or _first_problem(rows, study, group)
            labels = problem.labels | {"embedding": name}
            vectors = _embeddings(rows, experiment, model)
            problems.append(replace(problem, labels=labels, embeddings=vectors))
    return problems


def contests(experiment: Experiment) -> list[Contest]:
    """For each group. Words that the study drops stay, without targets, as context."""
    groups = _groups(experiment.whole_text, experiment.study)
    return [_contest(rows, experiment, group) for group, rows in groups.items()]


def line_edges(experiment: Experiment) -> pd.DataFrame:
    """For each word, its chances of lying at a line's start or end, or ending a paragraph or page.

    They are inferred from the eye movements on other sentences.
    """
    calls = [
        {
            "features": contest.text.join(contest.setting),
            "targets": contest.targets,
            "places": contest.places,
        }
        for contest in contests(experiment)
    ]
    columns = [f"layout_{name}" for name in EDGES]
    layouts = pd.concat(map_cached(layout_features, calls, "layouts"))[columns]
    key = [*experiment.study.conditions, *WORD_KEY]
    edges = experiment.whole_text[key].join(layouts)
    return experiment.words[key].merge(edges, how="left")[columns]


def _in_file_order(words: pd.DataFrame) -> pd.DataFrame:
    """The order decides which rows share a fold, so a corpus may record that of its files."""
    return words.sort_values("file_row") if "file_row" in words else words


def _groups(words: pd.DataFrame, study: Study) -> dict[str, pd.DataFrame]:
    groups = {
        labels.get(study.group, ONLY_GROUP): rows for labels, rows in split(words, study.groups)
    }
    for name in [*study.prediction.surprisal, *study.prediction.embeddings]:
        if name not in groups:
            advice = did_you_mean(name, groups)
            raise GazeError(f"The study's prediction names the group {name!r}. {advice}")
    return groups


def _by_surprisal(rows: pd.DataFrame, study: Study, group: str) -> dict[str, Problem]:
    columns = study.prediction.surprisal.get(group, [])
    require(rows, columns)
    problems = {}
    for column in columns or ["surprisal"]:
        name = column.removeprefix("surprisal_") if column in rows else "none"
        linguistic = predictor_table(rows, column)
        conditions = condition_table(rows[[one for one in study.splits if one not in linguistic]])
        problems[name] = Problem(
            features=linguistic.join(conditions),
            targets=targets_of(rows, study),
            sentences=rows["sentence_id"],
            labels={"group": group, "surprisal": name, "embedding": "none"},
            conditions=list(conditions),
        )
    return problems


def _first_problem(rows: pd.DataFrame, study: Study, group: str) -> Problem:
    return next(iter(_by_surprisal(rows, study, group).values()))


def _embeddings(rows: pd.DataFrame, experiment: Experiment, model: str) -> np.ndarray:
    study = experiment.study
    language, _ = experiment.by_language(rows)[0]
    texts, order = passages(rows, [*study.conditions, "text", "sentence"], language)
    vectors = word_embeddings(texts, locate_model(model, study.folder))
    return vectors[order.get_indexer(rows.index)]


def _contest(rows: pd.DataFrame, experiment: Experiment, group: str) -> Contest:
    study = experiment.study
    predicted = rows[rows["length"] > 0] if experiment.data.drop_zero_length else rows
    problem = _first_problem(predicted, study, group)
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
