"""Turn an experiment's words into the features and targets of prediction problems."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.core.errors import GazeError, did_you_mean, require
from analysis.core.frames import split
from analysis.core.schema import ONLY_GROUP
from analysis.prediction.problem import Folds, Problem, Split, condition_table, predictor_table
from analysis.study.annotation import locate_model
from analysis.study.experiment import Experiment
from analysis.study.study_file import Study
from analysis.text.transformer import passages, word_embeddings


def prediction_folds(study: Study, split: Split | None = None) -> Folds:
    """Return the study's cross-validation folds. `split` overrides its `prediction.split`."""
    return Folds(split or study.prediction.split, study.prediction.folds, study.seed)


def targets_of(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Return the columns to predict: each non-binary measure, and its SD if the SD varies."""
    names = [name for measure in study.graded_measures for name in (measure, f"{measure}_sd")]
    targets = words.filter(names)
    return targets.loc[:, (targets.nunique() > 1) | targets.columns.isin(study.measures)]


def plain_problems(experiment: Experiment) -> list[Problem]:
    """Return one problem per group, with the group's first surprisal column and no embeddings."""
    study = experiment.study
    groups = words_by_group(_in_file_order(experiment.words), study)
    return [first_problem(rows, study, group) for group, rows in groups.items()]


def prediction_problems(experiment: Experiment) -> list[Problem]:
    """Return a problem for each of a group's surprisal columns and embeddings, for all groups.

    Each problem's `labels` name its group, surprisal and embedding.
    """
    study = experiment.study
    problems: list[Problem] = []
    for group, rows in words_by_group(_in_file_order(experiment.words), study).items():
        plain = _by_surprisal(rows, study, group)
        problems += plain.values()
        for name, model in study.prediction.embeddings.get(group, {}).items():
            # Pair the embeddings with the same model's surprisal, if the study lists it.
            problem = plain.get(name) or first_problem(rows, study, group)
            labels = problem.labels | {"embedding": name}
            vectors = _embeddings(rows, experiment, model)
            problems.append(replace(problem, labels=labels, embeddings=vectors))
    return problems


def _in_file_order(words: pd.DataFrame) -> pd.DataFrame:
    """Sort the words into the order of the corpus's files, if the corpus has recorded it.

    The order of the rows determines which rows share a fold.
    """
    return words.sort_values("file_row") if "file_row" in words else words


def words_by_group(words: pd.DataFrame, study: Study) -> dict[str, pd.DataFrame]:
    """Return a table of words for each level of the first factor."""
    groups = {
        labels.get(study.group, ONLY_GROUP): rows for labels, rows in split(words, study.groups)
    }
    for name in [*study.prediction.surprisal, *study.prediction.embeddings]:
        if name not in groups:
            advice = did_you_mean(name, groups)
            raise GazeError(f"The section `prediction` names an unknown group, {name!r}. {advice}")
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


def first_problem(rows: pd.DataFrame, study: Study, group: str) -> Problem:
    """Return the problem that uses the group's first surprisal column."""
    return next(iter(_by_surprisal(rows, study, group).values()))


def _embeddings(rows: pd.DataFrame, experiment: Experiment, model: str) -> np.ndarray:
    study = experiment.study
    language, _ = experiment.by_language(rows)[0]
    texts, order = passages(rows, [*study.conditions, "text", "sentence"], language)
    vectors = word_embeddings(texts, locate_model(model, study.folder))
    return vectors[order.get_indexer(rows.index)]
