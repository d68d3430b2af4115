"""Write a methods paragraph from the study's settings and the tables of its build."""

from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd

from analysis.core.errors import listed
from analysis.core.schema import TRIAL
from analysis.effects.hypotheses import weights_label
from analysis.reading.loader import NO_FIRST_PASS
from analysis.report.labels import (
    capitalised,
    covariate_label,
    display_name,
    formula_label,
    measure_name,
    row_label,
    row_labels,
    span,
)
from analysis.study.experiment import SUMMARIES, Experiment
from analysis.study.study_file import Study

UNFIXATED = {
    "zero": "count as 0 ms in word means",
    "drop": (
        "are left out of durations, and first fixations come from first pass only, where the data "
        "shows it"
    ),
}
LINEAR = "Linear mixed models (REML, Satterthwaite's degrees of freedom) were used for"
MODELS = {
    **dict.fromkeys(["log ms", "log count"], f"{LINEAR} the log of {{}}, without zeros."),
    **dict.fromkeys(["ms", "count", "number"], f"{LINEAR} {{}}, untransformed."),
    "log odds": (
        "Logistic mixed models (Laplace approximation) were used for {}. Any t or F test took "
        "Satterthwaite's degrees of freedom from a REML fit of the linearised model, and the "
        "larger of the two fits' standard errors."
    ),
}
STATUSES = {
    "singular": "The fit was singular, and was kept, for {names}.",
    "separated": (
        "For {names}, the probability was 0 or 1 at some level of the predictors. Effects that "
        "involve that level had likelihood-ratio tests, without the interactions that contain "
        "them; χ² had one more degree of freedom where the larger model had an infinite effect."
    ),
}
UNITS = {"log ms": "milliseconds", "log odds": "percentage points"}
SCHEMES = {
    "first": "each level against the first",
    "successive": "successive differences",
    "helmert": "each level against the mean of those before it",
    "pairwise": "all pairwise differences",
}
# Each key is a table's name. If the build has that table, its sentence is added to the methods.
WORD_LEVEL = {
    "linear": "Groups were compared on log(1 + word mean) by least squares.",
    "linear_untrimmed": "That comparison left out log values beyond the box plot's fences.",
    "tukey": "Parts of speech were compared by Tukey's test over all group × part-of-speech cells.",
    "cubic": "A cubic in relative word position was fitted for each group.",
    "mixed": (
        "Word means were also analysed by a mixed model with intercepts for sentence and word "
        "type, which does not generalise to other readers."
    ),
    "specifications": (
        "The comparison of word means was repeated with each choice of covariates and error "
        "structure (a specification curve)."
    ),
    "punctuation": "The tests were repeated without the words beside a punctuation mark.",
    "splits": "Regressors were cross-validated on folds of whole sentences.",
}


def methods_paragraph(experiment: Experiment, tables: Mapping[str, pd.DataFrame]) -> str:
    """Return a paragraph on what was analysed, what was excluded, and which methods were used."""
    word_level = [sentence for name, sentence in WORD_LEVEL.items() if name in tables]
    log = experiment.log
    unsaid = [
        *log.asides,
        *(one for one in log.exclusions if one.of == SUMMARIES and not word_level),
    ]
    sentences = [_data(experiment), *(str(entry) for entry in log.entries if entry not in unsaid)]
    if "models" in tables:
        sentences += _models(experiment, tables["models"])
    sentences += _evidence(experiment.study, tables)
    if "regression_models" in tables:
        sentences += _regression(experiment, tables["regression_models"])
    if word_level and experiment.readings is not None:
        rule = UNFIXATED[experiment.data.unfixated]
        sentences.append(f"Word means were analysed too. Unfixated words {rule}.")
    software = (
        f"The analyses ran in gaze-analysis {version('gaze-analysis')}, with SciPy "
        f"{version('scipy')} and statsmodels {version('statsmodels')}."
    )
    return " ".join([*sentences, *word_level, software])


def _data(experiment: Experiment) -> str:
    readings = experiment.readings
    measures = listed(map(measure_name, experiment.study.modelled))
    if readings is None:
        return f"We analysed word means of {measures}."
    if experiment.study.simulated:
        source = "simulated"
    elif experiment.fixations is not None:
        source = "computed from fixation reports"
    else:
        source = "as given in the files"
    trials = len(readings.filter([*TRIAL, "task"]).drop_duplicates())
    readers = readings["participant"].nunique()
    text = f"We analysed {measures}, {source}, in {trials:,} trials from {readers} readers"
    if experiment.modelled_readers < readers:
        return f"{text}, of whom {experiment.modelled_readers} entered the models."
    return f"{text}."


def _models(experiment: Experiment, models: pd.DataFrame) -> list[str]:
    study = experiment.study
    fitted = models[~models["status"].str.startswith("not fitted")]
    if fitted.empty:
        return ["No mixed model could be fitted."]
    sentences = []
    if study.regions:
        sentences.append(_regions(study))
    sentences += _kinds_of_model(fitted, experiment)
    if fitted["readers"].min() < experiment.modelled_readers:
        readers = span(fitted["readers"], ".0f")
        sentences.append(f"Not every reader was in every model, which had {readers} readers.")
    sentences += _fixed_effects(experiment)
    sentences += _random_effects(fitted, study)
    if len(unfitted := models.drop(fitted.index)):
        names = row_labels(unfitted, list(models.filter(["region", *study.by, "measure"])))
        sentences.append(f"No model could be fitted for {listed(names)}.")
    if study.primary.chosen:
        sentences.append(_primary(study))
    return [*sentences, _correction(study, fitted)]


def _regions(study: Study) -> str:
    regions = listed(f"{name} ({region})" for name, region in study.regions.items())
    text = (
        f"The regions were {regions}." if len(study.regions) > 1 else f"The region was {regions}."
    )
    if by_word := [name for name, region in study.regions.items() if region.by_word]:
        return f"{text} Adjacent words were measured as one, except in {listed(by_word)}."
    return f"{text} Any adjacent words of a region were measured as one."


def _kinds_of_model(fitted: pd.DataFrame, experiment: Experiment) -> list[str]:
    sentences = []
    study = experiment.study
    if study.graded_measures:
        knows_first_pass = NO_FIRST_PASS not in experiment.log.remarks and "ffd" in study.measures
        first_pass = ", and first fixations come from first pass" if knows_first_pass else ""
        counts = " and fixation counts" if "fixation_count" in study.measures else ""
        sentences.append(f"Unfixated words were left out of durations{counts}{first_pass}.")
    for how, models in fitted.groupby(fitted["scale"].map(MODELS), sort=False):
        sentences.append(how.format(listed(map(measure_name, models["measure"].unique()))))
    if units := [unit for scale, unit in UNITS.items() if scale in set(fitted["scale"])]:
        sentences.append(
            f"Effects in {listed(units)} are differences of the models' marginal means, "
            "transformed back, with intervals by the delta method."
        )
    return sentences


def _fixed_effects(experiment: Experiment) -> list[str]:
    study = experiment.study
    sentences = []
    if experiment.model.fixed:
        sentences.append(
            f"The fixed effects were {formula_label(experiment.model.fixed)}, with any factors "
            "sum-coded and any numbers centred."
        )
        for name in experiment.logged:
            as_logged = covariate_label(name, is_logged=True)
            sentences.append(f"{capitalised(display_name(name))} entered as {as_logged}.")
    elif study.factors:
        crossed = " and their interactions" if len(study.factors) > 1 else ""
        factors = listed(map(display_name, study.factors))
        sentences.append(f"The fixed effects were {factors} (sum-coded){crossed}.")
    if experiment.covariates and not experiment.model.fixed:
        labels = [covariate_label(one, one in experiment.logged) for one in experiment.covariates]
        sentences.append(f"The covariates were {listed(labels)}.")
    for factor, planned in study.contrasts.items():
        contrasts = SCHEMES[planned] if isinstance(planned, str) else _own(planned)
        sentences.append(f"The contrasts of {display_name(factor)} were {contrasts}.")
    if study.by:
        sentences.append(f"Each level of {listed(map(display_name, study.by))} was analysed apart.")
    return sentences


def _own(contrasts: Mapping[str, Mapping[str, float]]) -> str:
    return listed(f"{name} ({weights_label(weights)})" for name, weights in contrasts.items())


def _primary(study: Study) -> str:
    measures = listed(map(measure_name, study.primary.measures or study.modelled))
    regions = study.primary.regions
    noun = "regions" if len(regions) > 1 else "region"
    where = f" in the {listed(regions)} {noun}" if regions else ""
    return f"The primary tests were those of {measures}{where}. All other tests were exploratory."


def _regression(experiment: Experiment, models: pd.DataFrame) -> list[str]:
    study = experiment.study
    labels = [covariate_label(name, name in experiment.logged) for name in experiment.predictors]
    scope = " from word means" if study.regions else ""
    sentences = [
        f"In the corpus regression, each duration was regressed on {listed(labels)}. The last word "
        f"of each sentence was left out{scope}."
    ]
    scale = "log durations" if experiment.model.transform == "log" else "durations"
    random = formula_label(experiment.model.random or "intercepts and slopes by reader and by item")
    how = {
        "readers' rows": f"{scale}, whose random effects were {random}",
        "word means": "untransformed means, with random intercepts for sentence and word type",
    }
    for data, sizes in models.groupby("data", sort=False)["n"]:
        sentences.append(
            f"The {data} ({span(sizes, ',.0f')} in a model) were analysed with linear mixed "
            f"models of the {how[str(data)]}."
        )
    if study.adjust != "none" and len(study.durations) > 1:
        method = study.adjust.title()
        sentences.append(f"The p-values were corrected over the measures by {method}'s method.")
    return sentences


def _evidence(study: Study, tables: Mapping[str, pd.DataFrame]) -> list[str]:
    sentences = []
    if "nulls" in tables and tables["nulls"]["p_equivalence"].notna().any():
        bounds = []
        for name, bound in study.smallest_effect.items():
            unit = "ms" if name in study.durations else "percentage points"
            bounds.append(f"±{bound:g} {unit} for {measure_name(name)}")
        sentences.append(
            "Non-significant effects were tested for equivalence by two one-sided t-tests, without "
            f"correction. The bounds were {listed(bounds)}."
        )
    if "bayes_factors" in tables:
        sentences.append(
            "Bayes factors for non-significant effects used normal priors centred on zero, and a t "
            "approximation to the likelihood of each estimate (Dienes & McLatchie, 2018)."
        )
    if "influence" in tables:
        sentences.append("Each model was refitted without each reader and each item in turn.")
    return sentences


def _correction(study: Study, fitted: pd.DataFrame) -> str:
    asked = fitted[(fitted["measure"] != "skipped") | ("skipped" in study.measures)]
    is_alone = len(asked.filter(["region", "measure"]).drop_duplicates()) == 1
    if study.adjust == "none" or (is_alone and "pairwise" not in study.contrasts.values()):
        return "The p-values are not corrected for multiple comparisons."
    family = "the measures and regions" if len(study.regions) > 1 else "the measures"
    if study.primary.chosen:
        family = "the primary tests, and separately over the exploratory tests,"
    if "pairwise" in study.contrasts.values():
        family = family.removesuffix(",") + ", and pairwise contrasts over the pairs too,"
    text = (
        f"Each effect's p-values were corrected over {family} by {study.adjust.title()}'s method."
    )
    if "skipped" not in study.measures and "skipped" in set(fitted["measure"]):
        text += " Skipping was modelled as a check, and corrected apart."
    return text


def _random_effects(fitted: pd.DataFrame, study: Study) -> list[str]:
    keys = list(fitted.filter(["region", *study.by, "measure"]))

    def names(models: pd.DataFrame) -> str:
        return listed(row_label(row, keys) for row in models.to_dict("records"))

    structures = [
        f"{formula_label(random)} for {names(models)}"
        for random, models in fitted.groupby("random", sort=False)
    ]
    if len(structures) == 1:
        structures = [formula_label(fitted["random"].iloc[0])]
    sentences = [f"The random effects were {'; '.join(structures)}."]
    if not study.model.random and fitted["random"].str.contains(") for each ", regex=False).any():
        sentences.append("“For each” means that each group had its own variances.")
    for how, models in fitted.groupby("simplified"):
        sentences.append(f"The random effects were simplified for {names(models)}: {how}.")
    faults = fitted.assign(fault=fitted["status"].str.split("; ")).explode("fault")
    for fault, models in faults[faults["fault"] != "ok"].groupby("fault"):
        sentence = STATUSES.get(fault.partition(":")[0], "The status of {names} was “{fault}”.")
        which = "all models" if len(models) == len(fitted) > 1 else names(models)
        sentences.append(sentence.format(names=which, fault=fault))
    return sentences
