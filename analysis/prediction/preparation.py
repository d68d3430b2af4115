"""A study -> its prediction problems."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analysis.cache import map_cached
from analysis.errors import GazeError, did_you_mean
from analysis.experiment import by_language, load_words, require
from analysis.prediction.features import predictor_table
from analysis.prediction.holdout import layout_features
from analysis.prediction.layout import EDGES
from analysis.prediction.problem import Contest, Folds, Problem, Split
from analysis.schema import WORD_KEY
from analysis.settings import Data
from analysis.stats.frames import split
from analysis.study import Study
from analysis.text.annotation import locate_model, passages
from analysis.text.embeddings import word_embeddings
from analysis.text.surroundings import surroundings

ONLY_GROUP = "all"


def prediction_folds(study: Study, split: Split | None = None) -> Folds:
    return Folds(split or study.prediction.split, study.prediction.folds, study.seed)


def targets_of(words: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The study's measures, and their SDs where they vary."""
    targets = words.filter(
        [name for measure in study.graded_measures for name in (measure, f"{measure}_sd")]
    )
    return targets.loc[:, (targets.nunique() > 1) | targets.columns.isin(study.measures)]


def plain_problems(study: Study, data: Data | None = None) -> list[Problem]:
    """A problem for each group, with its first surprisal and no embeddings."""
    return [
        next(iter(_by_surprisal(rows, study, group).values()))
        for group, rows in _groups(study, data)
    ]


def prediction_problems(study: Study) -> list[Problem]:
    """A problem for each group and each of its surprisals and embeddings. Labels: those three."""
    problems: list[Problem] = []
    for group, rows in _groups(study, None):
        plain = _by_surprisal(rows, study, group)
        problems += plain.values()
        for name, model in study.prediction.embeddings.get(group, {}).items():
            base = plain.get(
                name, next(iter(plain.values()))
            )  # A model's embeddings go with its own surprisal.
            texts, order = passages(
                rows, [*study.conditions, "text", "sentence"], by_language(rows, study)[0][0]
            )
            vectors = word_embeddings(texts, locate_model(model, study.path.parent))[
                order.get_indexer(rows.index)
            ]
            problems.append(
                replace(base, labels=base.labels | {"embedding": name}, embeddings=vectors)
            )
    return problems


def contests(study: Study) -> list[Contest]:
    """For each group, on the study's own data."""
    return [_contest(rows, study, group) for group, rows in _whole_groups(study)]


def line_edges(study: Study, words: pd.DataFrame) -> pd.DataFrame:
    """For each of the words, its chances of lying at the start or end of a line, or ending a paragraph or a page.

    They are inferred from the eye movements on other sentences.
    """
    key = [*study.conditions, *WORD_KEY]
    columns = [f"layout_{name}" for name in EDGES]
    groups = _whole_groups(study)
    calls = [
        {
            "features": contest.text.join(contest.setting),
            "targets": contest.problem.targets,
            "places": contest.places,
        }
        for contest in (_contest(rows, study, group) for group, rows in groups)
    ]
    layouts = pd.concat(map_cached(layout_features, calls, "layouts"))
    edges = pd.concat(rows[key] for _, rows in groups).join(layouts[columns])
    return words[key].merge(edges, how="left")[columns].set_axis(words.index)


def _whole_groups(study: Study) -> list[tuple[str, pd.DataFrame]]:
    """Words that the study drops stay, since they take up room in the text."""
    return _groups(study, study.data.model_copy(update={"drop_zero_length": False}))


def _contest(rows: pd.DataFrame, study: Study, group: str) -> Contest:
    problem = next(iter(_by_surprisal(rows, study, group).values()))
    is_dropped = (rows["length"] == 0) & study.data.drop_zero_length
    text = surroundings(rows, study.conditions)
    condition = (
        rows.groupby(study.splits, observed=True).ngroup()
        if study.splits
        else 0 * rows["sentence_id"]
    )
    setting = pd.get_dummies(condition, prefix="condition", drop_first=True).assign(
        place=rows["sentence_id"].groupby(condition).rank(method="first", pct=True),
        repetitions=np.log1p(rows.groupby([condition, "word_type"]).cumcount()),
    )
    pause = np.where(rows["sentence_id"].diff(-1) != 0, 2, text["marks_after"] > 0)
    places = pd.DataFrame({"sentence": rows["sentence_id"], "condition": condition, "pause": pause})
    places["width"] = text["width"].astype(int)
    problem = replace(problem, targets=problem.targets.mask(is_dropped, axis="index"))
    return Contest(problem, text, setting, places if study.prediction.layout else None)


def _groups(study: Study, data: Data | None) -> list[tuple[str, pd.DataFrame]]:
    words = load_words(study, data or study.prediction.data)
    groups = {
        labels.get(study.group, ONLY_GROUP): rows for labels, rows in split(words, study.groups)
    }
    for name in {*study.prediction.surprisal, *study.prediction.embeddings} - set(groups):
        raise GazeError(
            f"The study's prediction names the group {name!r}. {did_you_mean(name, groups)}"
        )
    return list(groups.items())


def _by_surprisal(rows: pd.DataFrame, study: Study, group: str) -> dict[str, Problem]:
    require(rows, columns := study.prediction.surprisal.get(group, []))
    problems = {}
    for column in columns or ["surprisal"]:
        name = column.removeprefix("surprisal_") if column in rows else "none"
        labels = {"group": group, "surprisal": name, "embedding": "none"}
        problems[name] = Problem(
            predictor_table(rows, column), targets_of(rows, study), rows["sentence_id"], labels
        )
    return problems
