"""Train a model on a study's data to predict reading times for new text, and cache the model."""

import json
import shutil
import sys
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import pandas as pd
from pooch import file_hash

from analysis.cache import code_key, map_cached
from analysis.core.errors import GazeError
from analysis.core.log import Log
from analysis.paths import cache_folder
from analysis.prediction.ensemble import (
    Ensemble,
    calibrate,
    held_out_coverage,
    limits,
    predict_held_out,
)
from analysis.study.annotation import load_tools
from analysis.study.experiment import Experiment
from analysis.study.features import prediction_folds, targets_of
from analysis.study.inputs import checked_data, model_versions
from analysis.study.sections import Annotate
from analysis.study.study_file import Study
from analysis.text.context import surroundings
from analysis.text.predictors import add_predictors
from analysis.text.spelling import language_doubts
from analysis.text.syntax import find_parser

# These settings do not affect the model, so they are left out of its cache key.
CAPTIONS: dict[str, Any] = {
    "title": True,
    "description": True,
    "notebooks": True,
    "excerpt": True,
    "published": True,
    "data": {"note"},
    "prediction": {"data": {"note"}},
}
CHECKSUMS = "checksums.json"


@dataclass(frozen=True)
class Predictor:
    """A trained model of reading times for one language.

    For each measure, `measures` holds the `calibration` of its prediction intervals, and its `mae`,
    `r2` and `coverage` on held-out sentences.
    """

    study: Study
    language: str
    model: Ensemble
    measures: dict[str, dict[str, Any]]

    def predict(self, words: pd.DataFrame, log: Log) -> pd.DataFrame:
        """Return the words with the predicted mean of each measure.

        `NAME_low` and `NAME_high` are the limits of a measure's prediction interval. `NAME_sd` is
        the predicted SD over readers, if the study's data has SDs.
        """
        predicted = self.model.predict(_features(words, [], self.study, self.language, log))
        for name, about in self.measures.items():
            low, high = limits(predicted[name], about["calibration"])
            predicted[f"{name}_low"] = low
            predicted[f"{name}_high"] = high
        ordered = [*self.measures, *predicted.columns.drop(list(self.measures))]
        return words[["text", "position", "sentence", "word"]].join(predicted[ordered].round(1))

    def describe(self) -> str:
        """Return a description of the model's training data and its held-out accuracy."""
        errors = "; ".join(
            f"{name} MAE {about['mae']:.1f} ms, R² {about['r2']:.2f}, "
            f"{about['coverage']:.1%} inside the interval"
            for name, about in self.measures.items()
        )
        data = self.study.name
        if self.study.simulated:
            data = f"the simulated readers of {data}"
        rule = "count as 0 ms" if self.study.data.unfixated == "zero" else "are left out"
        return (
            f"Means over readers, learnt from {data}; unfixated words {rule}. "
            f"On held-out sentences: {errors}."
        )


def load_predictor(study: Study, language: str) -> Predictor:
    """Return the predictor for a study and a language, training it if it is not in the cache.

    The model is trained again whenever the study's data, its settings or the code change.
    """
    folder = cache_folder() / "predictors" / _key(study, language)
    if folder.is_dir() and not _is_whole(folder):
        shutil.rmtree(folder)
    if not folder.is_dir():
        print(f"Training on {study.name}, once.", file=sys.stderr, flush=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as temporary:
            unfinished = Path(temporary, "model")
            unfinished.mkdir()
            _train(study, language, unfinished)
            (unfinished / CHECKSUMS).write_bytes(_checksums(unfinished))
            if not folder.is_dir():  # Another run may have finished first.
                unfinished.rename(folder)
    measures = json.loads((folder / "measures.json").read_bytes())
    return Predictor(study, language, Ensemble.load(folder), measures)


def _key(study: Study, language: str) -> str:
    settings = [study.model_dump_json(exclude=CAPTIONS), _annotation(study).model_dump_json()]
    tools = [*model_versions(study), code_key(_train)]
    if parser := find_parser(language, _annotation(study).parser):
        tools.append(f"{parser} {version(parser)}")
    return joblib.hash((settings, checked_data(study), language, tools))


def _checksums(folder: Path) -> bytes:
    files = [path for path in sorted(folder.iterdir()) if path.name != CHECKSUMS]
    return json.dumps({path.name: file_hash(path) for path in files}).encode()


def _is_whole(folder: Path) -> bool:
    record = folder / CHECKSUMS
    return record.is_file() and record.read_bytes() == _checksums(folder)


def _train(study: Study, language: str, folder: Path) -> None:
    words = _words_in(language, Experiment(study, all_columns=False))
    features = _features(words, study.conditions, study, language, Log())
    targets = targets_of(words, study)
    folds = prediction_folds(study, "sentences").assign(words["sentence_id"])
    calls = [
        {"features": features, "targets": targets, "held_out": folds == fold}
        for fold in range(folds.max() + 1)
    ]
    held_out = pd.concat(map_cached(predict_held_out, calls, "folds")).loc[words.index]

    measures = {}
    for name in study.graded_measures:
        error = (targets[name] - held_out[name]).dropna()
        measures[name] = {
            "calibration": calibrate(held_out[name], targets[name]),
            "mae": error.abs().mean(),
            "r2": 1 - (error**2).mean() / targets[name].var(ddof=0),
            "coverage": held_out_coverage(held_out[name], targets[name], folds),
        }
    known = targets.notna().any(axis="columns")
    Ensemble.fit(features[known], targets[known]).save(folder)
    (folder / "measures.json").write_text(json.dumps(measures))


def _words_in(language: str, experiment: Experiment) -> pd.DataFrame:
    study = experiment.study
    words = experiment.words
    stated = _annotation(study).language or language
    languages = words.get("language", pd.Series(stated, words.index))
    words = words[languages == language]
    if words.empty:
        others = ", ".join(languages.unique())
        raise GazeError(
            f"The study {study.name} has no text in {language}, only in {others}. Choose a study "
            "in that language."
        )
    if doubts := language_doubts("".join(words["word"]), language):
        raise GazeError(f"The study {study.name} cannot train a model for {language}. {doubts[0]}")
    return words


def _features(
    words: pd.DataFrame, conditions: list[str], study: Study, language: str, log: Log
) -> pd.DataFrame:
    """Compute features from the words alone, so that training text and new text are treated alike.

    Any predictors that came with the study's data are ignored.
    """
    plain = words[[*conditions, "text", "position", "word"]]
    tools = load_tools(language, _annotation(study), log, study.folder)
    annotated = add_predictors(plain, conditions, tools, log)
    return surroundings(annotated, conditions)


def _annotation(study: Study) -> Annotate:
    # By default no parser runs. Dependency trees do not improve predictions for unseen sentences,
    # and a parser takes seconds to load.
    return study.annotate or Annotate(parser="none")
