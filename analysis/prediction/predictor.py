"""A study -> a model of reading times for new text, trained once and kept in the cache."""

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
from analysis.errors import GazeError
from analysis.experiment import checked_data, load_words, model_versions
from analysis.paths import cache_folder
from analysis.prediction.holdout import predict_held_out
from analysis.prediction.intervals import calibrate, held_out_coverage, limits
from analysis.prediction.model import Model
from analysis.prediction.preparation import prediction_folds, targets_of
from analysis.settings import Annotate
from analysis.study import Study
from analysis.text.annotation import annotate
from analysis.text.parsing import find_parser
from analysis.text.script import language_doubts
from analysis.text.surroundings import surroundings

# What a study says of itself, and which pages it builds, changes no model.
CAPTIONS: dict[str, Any] = dict.fromkeys(
    ["title", "description", "notebooks", "excerpt", "published"], True
)
CAPTIONS |= {"data": {"note"}, "prediction": {"data": {"note"}}}
CHECKSUMS = "checksums.json"


@dataclass(frozen=True)
class Predictor:
    """`measures` holds, for each, its `calibration`, and its `mae`, `r2` and `coverage` on held-out sentences."""

    study: Study
    language: str
    model: Model
    measures: dict[str, dict[str, Any]]

    def predict(self, words: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The words with each measure, its `_sd` where the study has one, `_low` and `_high`; and notes."""
        features, notes = _features(words, [], self.study, self.language)
        predicted = self.model.predict(features)
        for name, about in self.measures.items():
            predicted[f"{name}_low"], predicted[f"{name}_high"] = limits(
                predicted[name], about["calibration"]
            )
        ordered = [*self.measures, *predicted.columns.drop(list(self.measures))]
        return words[["text", "position", "sentence", "word"]].join(
            predicted[ordered].round(1)
        ), notes

    def describe(self) -> str:
        errors = "; ".join(
            f"{name} MAE {about['mae']:.1f} ms, R² {about['r2']:.2f}, {about['coverage']:.1%} inside the interval"
            for name, about in self.measures.items()
        )
        data = f"{'the simulated readers of ' * self.study.simulated}{self.study.name}"
        rule = "count as 0 ms" if self.study.data.unfixated == "zero" else "are left out"
        return f"Means over readers, learnt from {data}; unfixated words {rule}. On held-out sentences: {errors}."


def load_predictor(study: Study, language: str) -> Predictor:
    """The cached model of this study's data, settings and code, trained first if there is none."""
    parser = find_parser(language, _settings(study).parser)
    tools = (model_versions(study), parser and (parser, version(parser)))
    settings = study.model_dump_json(exclude=CAPTIONS)
    inputs = (settings, _settings(study).model_dump_json(), checked_data(study), language, tools)
    folder = cache_folder() / "predictors" / joblib.hash((inputs, code_key(_train)))
    if folder.is_dir() and not _is_whole(folder):
        shutil.rmtree(folder)
    if not folder.is_dir():
        print(f"Training on {study.name}, once.", file=sys.stderr, flush=True)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as temporary:
            (unfinished := Path(temporary, "model")).mkdir()
            _train(study, language, unfinished)
            (unfinished / CHECKSUMS).write_text(_checksums(unfinished))
            if not folder.is_dir():  # Another run may have finished first.
                unfinished.rename(folder)
    return Predictor(
        study, language, Model.load(folder), json.loads((folder / "measures.json").read_bytes())
    )


def _checksums(folder: Path) -> str:
    return json.dumps(
        {path.name: file_hash(path) for path in sorted(folder.iterdir()) if path.name != CHECKSUMS}
    )


def _is_whole(folder: Path) -> bool:
    return (folder / CHECKSUMS).is_file() and (folder / CHECKSUMS).read_bytes() == _checksums(
        folder
    ).encode()


def _train(study: Study, language: str, folder: Path) -> None:
    words = load_words(study)
    languages = words.get("language", pd.Series(_settings(study).language or language, words.index))
    if (words := words[languages == language]).empty:
        raise GazeError(
            f"The study {study.name} has no text in {language}, only in {', '.join(languages.unique())}."
        )
    features, _ = _features(words, study.conditions, study, language)
    if doubts := language_doubts("".join(words["word"]), language):
        raise GazeError(f"The study {study.name} cannot train a model for {language}. {doubts[0]}")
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
    Model.fit(features[known], targets[known]).save(folder)
    (folder / "measures.json").write_text(json.dumps(measures))


def _features(
    words: pd.DataFrame, conditions: list[str], study: Study, language: str
) -> tuple[pd.DataFrame, list[str]]:
    """From the words alone, so that a corpus and a new text are treated alike."""
    plain = words[[*conditions, "text", "position", "word"]]
    annotated, notes = annotate(plain, conditions, language, _settings(study), study.path.parent)
    return surroundings(annotated, conditions), notes


def _settings(study: Study) -> Annotate:
    # Trees add nothing on unseen sentences, and a parser takes seconds to load.
    return study.annotate or Annotate(parser="none")
