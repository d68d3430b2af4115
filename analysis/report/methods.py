"""A methods paragraph, written from the study's settings and the tables that its build produced."""

from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd

from analysis.building.provenance import UNFIXATED
from analysis.labels import listed, row_label
from analysis.reading.cleaning import NO_FIRST_PASS, Experiment
from analysis.schema import BINARY, MEASURES
from analysis.study import Study

# A sentence for each table that shows that its analysis ran.
WORD_LEVEL = {
    "linear": "Groups were compared on log(1 + word mean) by least squares.",
    "tukey": "Parts of speech were compared by Tukey's test over all group × part-of-speech cells.",
    "cubic": "A cubic in relative word position was fitted for each group.",
    "mixed": (
        "Word means were also analysed by a mixed model with intercepts for sentence and word type, "
        "which does not generalise to other readers."
    ),
    "specifications": "A specification curve varied the covariates and the error structure.",
    "punctuation": "The tests were repeated without the words beside a punctuation mark.",
    "splits": "Regressors were cross-validated on folds of whole sentences.",
}


def methods_paragraph(
    study: Study, experiment: Experiment, tables: Mapping[str, pd.DataFrame]
) -> str:
    sentences = [_data(study, experiment), *experiment.notes]
    if "models" in tables:
        sentences += _models(study, tables["models"], NO_FIRST_PASS not in experiment.notes)
    if word_level := [sentence for name, sentence in WORD_LEVEL.items() if name in tables]:
        if experiment.readings is not None:
            sentences.append(
                f"Word means were analysed too. Unfixated words {UNFIXATED[study.data.unfixated]}."
            )
        sentences += word_level
        if "linear_untrimmed" in tables:
            sentences.append(
                "The least-squares comparison left out log values beyond the box plot's fences."
            )
    software = f"gaze-analysis {version('gaze-analysis')}, with mixedlm {version('mixedlm')}"
    return " ".join(
        [*sentences, f"The analyses ran in {software} and statsmodels {version('statsmodels')}."]
    )


def _data(study: Study, experiment: Experiment) -> str:
    measures = listed(MEASURES[name].label for name in study.measures)
    if (readings := experiment.readings) is None:
        return f"We analysed word means of {measures}."
    trials = len(readings.filter(["participant", "trial", "task"]).drop_duplicates())
    source = (
        "computed from fixation reports"
        if experiment.fixations is not None
        else "as given for each word"
    )
    return (
        f"We analysed {measures}, {'simulated' if study.simulated else source}, in {trials:,} trials from "
        f"{readings['participant'].nunique()} readers."
    )


def _models(study: Study, models: pd.DataFrame, knows_first_pass: bool) -> list[str]:
    fitted = models[~models["status"].str.startswith("not fitted")]
    if fitted.empty:
        return ["No mixed model could be fitted."]
    sentences = [f"The regions were {listed(study.regions)}, analysed word by word."] * bool(
        study.regions
    )
    if not fitted["measure"].isin(BINARY).all():
        first_pass = ", and first fixations come from first pass" * knows_first_pass
        sentences.append(
            f"Unfixated words were left out of durations{first_pass}. Values above zero were log-transformed and "
            "analysed by linear mixed models (REML, Satterthwaite's degrees of freedom)."
        )
    if binary := [MEASURES[name].label for name in fitted["measure"].unique() if name in BINARY]:
        sentences.append(
            f"Logistic mixed models (Laplace approximation, Wald tests) were used for {listed(binary)}."
        )
    if study.factors:
        crossed = " and their interactions" * (len(study.factors) > 1)
        sentences.append(f"The fixed effects were {listed(study.factors)} (sum-coded){crossed}.")
    if study.covariates:
        names = listed(f"log {name}" if name == "frequency" else name for name in study.covariates)
        sentences.append(f"The covariates were {names}.")
    if study.by:
        sentences.append(f"Each level of {listed(study.by)} was analysed apart.")
    if fitted["simplified"].notna().any():
        sentences.append(
            "Singular or unconverged models lost their correlations first, then slopes without variance."
        )
    keys = [*["region"] * bool(study.regions), *study.by, "measure"]
    structures = [
        f"{random} for {listed(row_label(row, keys) for row in rows.to_dict('records'))}"
        for random, rows in fitted.groupby("random", sort=False)
    ]
    sentences.append(f"The final random effects were {'; '.join(structures)}.")
    for status, rows in fitted[fitted["status"] != "ok"].groupby("status"):
        sentences.append(
            f"Still {status}: {listed(row_label(row, keys) for row in rows.to_dict('records'))}."
        )
    return [*sentences, "The p-values are not corrected for multiple comparisons."]
