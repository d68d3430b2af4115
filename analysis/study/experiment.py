"""Load, clean, average and annotate a study's data, and record what was excluded."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from analysis.core.errors import GazeError, require
from analysis.core.frames import copies_of_text, squash, wide_ranging_among
from analysis.core.log import EVERYTHING, Log
from analysis.core.normalize import apply_rule, normalize
from analysis.core.schema import WORD_KEY, add_marks
from analysis.effects.spillover import with_lags
from analysis.reading.cells import NO_VALUE
from analysis.reading.columns import ALIASES, how_to_map
from analysis.reading.exclusions import Screen
from analysis.reading.loader import Recording, load, ready_for_analysis, with_others
from analysis.reading.measures import require_measures
from analysis.reading.naming import Wanted
from analysis.reading.observations import with_plain_text
from analysis.reading.regions import length_among, spread_levels
from analysis.reading.selection import LEFT_OUT, require_ids
from analysis.reading.values import refuse_other_units
from analysis.study.annotation import load_tools, replaced_columns
from analysis.study.covariates import frequency_rates, with_frequency_scale, with_typed_covariates
from analysis.study.plugins import find_corpus
from analysis.study.sample import Sample
from analysis.study.sections import Annotate, Data, Model
from analysis.study.study_file import AnyStudy, Study, load_study
from analysis.text.context import add_context
from analysis.text.predictors import add_predictors
from analysis.text.syntax import add_tree_distances

SUMMARIES = "the summaries of all words"


class Experiment:
    """Load a study's data, and clean, average and annotate it.

    The work is done once, when the object is created. The results are its attributes.

    Parameters
    ----------
    study : Study, str, Path or dict
        The study, in any form that `load_study` accepts.
    data : Data, optional
        Other data to load with the study's settings, such as `study.prediction.data`.
    all_columns : bool
        Whether to keep every column of the files. If false, large exports load faster.

    Attributes
    ----------
    study : Study
        The study's settings.
    words : DataFrame
        A row per condition, `text` and `position`, in reading order. It has the `word`, each
        measure's mean over readers, the predictors, `sentence_id` and `type_id`.
    whole_text : DataFrame
        The same table as `words`, but including any words of length 0 that the study drops.
    readings : DataFrame or None
        A row per `participant`, `trial` and `position`. It has the measures, the predictors, the
        `item` and the `token`, which identifies a word of an item. Unfixated words have no
        durations and `ffd` comes from first pass, whatever `data.unfixated` says. None if the data
        has only word means.
    fixations : DataFrame or None
        A row per fixation. None unless the measures were computed from fixations.
    made_up : list of str
        The columns among `trial`, `position` and `word` that the data lacks, and that were filled
        with placeholders.
    covariates : list of str
        The study's covariates, followed by any lags. If `frequency` holds logs, it is listed as
        `log_frequency`.
    lags : dict
        The covariate behind each column that `spillover` adds, such as `lag1_length`.
    model : Model
        The study's `model` section, with the names that the columns have after loading.
    predictors : list of str
        The predictors of the reader-level models, other than the factors.
    logged : list of str
        The predictors that enter the models as log(1 + value).
    log : Log
        The record of exclusions. `log.left_out` has a row per exclusion and unit, with the columns
        `unit`, `count`, `total`, `reason` and `left_out_of`. `log.sentences` describes the
        exclusions in words, and includes other notes on the data.

    Examples
    --------
    >>> import analysis
    >>> experiment = analysis.Experiment("example")
    >>> len(experiment.readings), len(experiment.words), len(experiment.log.left_out)
    (15120, 630, 0)
    """

    def __init__(
        self, study: AnyStudy, *, data: Data | None = None, all_columns: bool = True
    ) -> None:
        self.study = load_study(study)
        self.data = data or self.study.data
        self.log = Log(factors=self.study.factors)
        self.readings: pd.DataFrame | None = None
        self.covariates = self.study.covariates
        self.model = _in_our_names(self.study, self.data)
        self.lags: dict[str, str] = {}
        self._sample: Sample | None = None
        self._screen = Screen(self.data.clean, list(self.study.outcomes), self.study.durations)

        recording = self._load(all_columns)
        self.fixations = recording.fixations
        self.answers = recording.answers
        self.made_up = recording.made_up
        # Three tables are cleaned separately: the rows behind the word means, `readings`, and the
        # regions, whose words are combined first. `readings` loses the same values as the word
        # means, so its cleaning is not logged again.
        whole_text = self._word_means(recording)
        words = self._without_zero_length(whole_text, self.log)
        others = with_plain_text(recording.others)
        if not recording.has_readers:
            self._choose_logs(words)
            whole_text = self._with_lags(whole_text)
        else:
            readings = self._with_predictors(recording.table, words)
            readings = with_others(readings, others).reset_index(drop=True)
            if recording.skipping_doubt:
                readings["skipped"] = float("nan")
            require(readings, self.model.terms.columns)
            self._choose_logs(readings)
            readings = self._with_lags(readings)
            whole_text = self._with_lags_of_words(whole_text)
            self.readings = self._screen.apply(readings, Log())
            self._sample = Sample(
                readings,
                recording,
                self.study,
                self._screen,
                self.predictors,
                self.logged,
                list(self.lags),
                self.log,
            )
        self.whole_text = self._with_others_of_words(whole_text, recording.table, others)
        self.words = self._without_zero_length(self.whole_text, Log())
        self._modelled = self._with_known_covariates()

    @property
    def modelled_readers(self) -> int:
        """The number of readers who have a row in some region with all its predictors present.

        It is 0 if the data has only word means.
        """
        return 0 if self.readings is None else self._modelled["participant"].nunique()

    @property
    def predictors(self) -> list[str]:
        """The predictors of the reader-level models, other than the factors.

        They come from `model.fixed` if the study states it, and are otherwise the covariates.
        """
        if not self.model.fixed:
            return self.covariates
        return [name for name in self.model.terms.predictors if name not in self.study.factors]

    @property
    def logged(self) -> list[str]:
        """The predictors that enter the models as log(1 + value)."""
        return self.model.logged or []

    @property
    def length(self) -> str | None:
        """The name of the covariate that holds word length, or None if there is none."""
        return next(iter(length_among(self.words, self.covariates)), None)

    @property
    def sample(self) -> Sample:
        """The rows that enter the reader-level models, with counts of the excluded data."""
        if self._sample is None:
            raise GazeError(
                "Regions need each reader's own rows, but the data has only word means. Give data "
                "with a column for participant."
            )
        return self._sample

    def regions(self) -> pd.DataFrame:
        """Return the cleaned observations of each region, whose name is in the column `region`.

        If the study defines no regions, all words are returned.
        """
        return self.sample.rows

    @property
    def design(self) -> dict[str, Any]:
        """The study's arguments for `reader_effects`, other than the rows and the measures."""
        study = self.study
        return {
            "factors": list(study.factors),
            "covariates": self.predictors,
            "by": self.sample.by,
            "contrasts": study.contrasts,
            "outcomes": study.outcomes,
            "adjust": study.adjust,
            "primary": study.primary.chosen,
            **self.model.model_dump(),
        }

    def by_language(self, words: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        """Split the words by language, and return a (language code, words) pair for each."""
        if "language" in words:
            return list(words.groupby("language", sort=False))
        if not (self.study.annotate and self.study.annotate.language):
            raise GazeError(
                "The language of the text is not known. Set annotate.language, or give each "
                "group's language under data.languages."
            )
        return [(self.study.annotate.language, words)]

    def _load(self, all_columns: bool) -> Recording:
        study = self.study
        if self.data.corpus:
            corpus = find_corpus(self.data.corpus)
            table = (
                corpus.load(study.seed, self.data.readers) if corpus.simulated else corpus.load()
            )
            return Recording(table)

        regions = [name for region in study.regions.values() for name in region.columns]
        rated = filter(None, [study.ratings.column, study.ratings.comprehension])
        stated = [name for name in self.model.terms.columns if name != "token"]
        wanted = Wanted(
            factors={name: study.factors.get(name, []) for name in study.conditions},
            outcomes=list(study.outcomes),
            regions=[*regions, *study.by],
            ids=[name for name in stated if name in self.model.terms.units],
            needed=[*study.covariates, *stated, *rated],
            others="all" if all_columns else "none",
        )
        recording = load(self.data.located(study.folder), wanted, self.log)
        if not recording.has_readers:
            return replace(recording, table=self._with_covariates(recording.table))
        self._refuse_made_up(recording, [*study.covariates, *stated])
        own_times = [name for name in study.durations if name in study.outcomes]
        refuse_other_units(dict(recording.table), "outcomes", own_times)
        readings = ready_for_analysis(recording, self.data, self.log)
        if LEFT_OUT in readings and self.data.unfixated == "zero":
            raise GazeError(
                "With `unfixated: zero`, words that `keep` removes would count as 0 ms. Set "
                "`unfixated: drop`, or use `keep` only to select whole trials."
            )
        require_ids(readings.drop(columns=list(recording.made_up)), ["text", "item", "sentence"])
        require(readings, regions)
        for factor, levels in study.factors.items():
            readings = spread_levels(readings, factor, levels, study.regions, self.log)
        return replace(recording, table=self._with_covariates(readings))

    def _refuse_made_up(self, recording: Recording, needed: list[str]) -> None:
        """Refuse a study that needs a `trial`, `position` or `word` that is only a placeholder."""
        names = recording.header
        if "word" in recording.made_up:
            # Without words, no predictor can be computed, so the data must have each one.
            require([*recording.table, "item", *names], needed)
        if self.study.annotate:
            needed = [*needed, "word"]
        for name in set(needed) & set(recording.made_up):
            advice = how_to_map(name, names, {})
            raise GazeError(f"The models need {name}, but the data has no such column. {advice}")

    def _with_covariates(self, table: pd.DataFrame) -> pd.DataFrame:
        is_covariate = "frequency" in [*self.covariates, *self.predictors]
        scaled = with_frequency_scale(table, self.data.frequency_scale, is_covariate, self.log)
        if "frequency" in table and "frequency" not in scaled:
            names = {"frequency": "log_frequency"}
            self.covariates = [names.get(name, name) for name in self.covariates]
            self.model = self.model.with_names(names)
        return with_typed_covariates(
            scaled, list(dict.fromkeys([*self.covariates, *self.predictors]))
        )

    def _choose_logs(self, rows: pd.DataFrame) -> None:
        """Decide which predictors are log-transformed, unless `model.logged` lists them."""
        if self.model.logged is None:
            rates = {*frequency_rates(rows), *wide_ranging_among(rows, self.predictors)}
            logged = [
                name for name in self.predictors if name in rates - self.model.terms.transformed
            ]
            self.model = self.model.model_copy(update={"logged": logged})

    def _with_lags(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Add the covariates of earlier words, to the rows and to the models."""
        if not self.study.spillover:
            return rows
        trial = list(rows.filter(["participant", "trial", "task"])) if "participant" in rows else []
        require(rows, self.predictors)
        rows, self.lags = with_lags(
            rows, self.predictors, self.study.spillover, self.study.conditions, trial
        )
        if not self.lags:
            raise GazeError(
                "`spillover` needs a covariate that differs between the words of a text. Add one "
                "under `covariates`, or remove `spillover`."
            )
        self.covariates = [*self.covariates, *self.lags]
        self.model = self.model.with_lags(self.lags)
        return rows

    def _with_lags_of_words(self, words: pd.DataFrame) -> pd.DataFrame:
        """Give the word means the same lags as the readers' rows, where they have the covariate."""
        names = list(words.filter(dict.fromkeys(self.lags.values())))
        return (
            with_lags(words, names, self.study.spillover, self.study.conditions)[0]
            if names
            else words
        )

    def _with_known_covariates(self) -> pd.DataFrame:
        """Return the rows that have a value for every predictor, and log the rows that do not.

        Rows outside every region are not counted, because the models would not use them anyway.
        """
        rows = self.words if self._sample is None else self._sample.rows
        for name in rows.filter(self.predictors):
            reason = f"{name} is empty"
            if name in self.lags:
                reason = f"the {self.lags[name]} of an earlier word is unknown"
            rows = self.log.drop(rows, rows[name].isna(), reason, of="the models")
        return rows

    def _word_means(self, recording: Recording) -> pd.DataFrame:
        study = self.study
        words = recording.table
        require(words, study.conditions)
        if not recording.has_readers:
            if not self.data.corpus or find_corpus(self.data.corpus).has_measures:
                require(words, study.graded_measures)
        else:
            require_measures(words, study.measures)
            self._refuse_empty_conditions(words)
            scope = SUMMARIES if study.regions else EVERYTHING
            words = self._screen.apply(apply_rule(words, self.data.unfixated), self.log, scope)
            words = normalize(words, study.conditions, self.data.unfixated)
        if recording.skipping_doubt:
            words = words.drop(columns="skip_rate")

        key = [*study.conditions, *WORD_KEY]
        words = self._with_ordered_levels(words).sort_values(key, ignore_index=True)
        if repeated := words.duplicated(key).sum():
            raise GazeError(
                f"{repeated:,} words share a text and position with an earlier row. If a column "
                "distinguishes these rows, list it under `factors` or `by`. If the rows come from "
                "different readers, name the column for participant under data.columns, or give "
                "`participant: FILE` there if each file is one reader."
            )
        words = _with_ids(self._with_text_features(self._with_language(words)))
        require([*words, *recording.table, *recording.header], self.covariates)
        return words

    def _with_text_features(self, words: pd.DataFrame) -> pd.DataFrame:
        copies = copies_of_text(words, self.study.conditions, WORD_KEY)
        words = words.sort_values([*copies, *WORD_KEY])
        if gaps := (words.groupby([*copies, "text"])["position"].diff() > 1).sum():
            # The gaps belong in the methods section only if surprisal is computed from the text.
            say = self.log.note if replaced_columns(self.study.annotate) else self.log.aside
            say(
                f"The positions have gaps ({gaps:,}). The words on either side count as "
                "neighbours, so any surprisal or position computed here is wrong if words are "
                "missing there."
            )
        if "head" in words and "sentence" in words and "depth" not in words:
            words = add_tree_distances(words, [*copies, "text", "sentence"])
        if self.study.annotate:
            words = self._annotate(words, self.study.annotate, copies)
        return add_marks(add_context(words, copies), copies).sort_index()

    def _annotate(
        self, words: pd.DataFrame, settings: Annotate, copies: Sequence[str]
    ) -> pd.DataFrame:
        parts = []
        for language, rows in self.by_language(words):
            tools = load_tools(language, settings, self.log, self.study.folder)
            parts.append(add_predictors(rows, copies, tools, self.log))
        return pd.concat(parts).loc[words.index]

    def _without_zero_length(self, words: pd.DataFrame, log: Log) -> pd.DataFrame:
        if not self.data.drop_zero_length:
            return words
        keep = words["length"] > 0
        log.exclude((~keep).sum(), of=len(words), unit="word", reason="their length is 0")
        return words[keep].reset_index(drop=True)

    def _with_predictors(self, readings: pd.DataFrame, words: pd.DataFrame) -> pd.DataFrame:
        key = [*self.study.conditions, *WORD_KEY]
        readings = self._with_ordered_levels(apply_rule(readings, "drop"))
        readings = readings.drop(columns=replaced_columns(self.study.annotate), errors="ignore")
        predictors = words.set_index(key)[words.columns.difference(readings.columns)]
        readings = readings.join(predictors, on=key, how="inner")
        # Copying defragments the frame. Otherwise pandas warns about exports with many columns.
        readings = readings.copy()
        if "item" not in readings:
            readings["item"] = readings["text"]
        return readings.assign(token=readings.groupby(["item", "position", "word"]).ngroup())

    def _with_others_of_words(
        self, words: pd.DataFrame, rows: pd.DataFrame, others: pd.DataFrame
    ) -> pd.DataFrame:
        """Add each of the files' other columns to the words, if it has one value per word."""
        if others.columns.empty:
            return words
        key = [*self.study.conditions, *WORD_KEY]
        rows = self._with_ordered_levels(rows[key])
        by_word = others.loc[rows.index].groupby([rows[name] for name in key], observed=True)
        constant = others.columns[(by_word.nunique() <= 1).all()]
        of_words = by_word[list(constant)].first().reindex(pd.MultiIndex.from_frame(words[key]))
        return with_others(words, of_words.set_axis(words.index))

    def _with_ordered_levels(self, table: pd.DataFrame) -> pd.DataFrame:
        """Make each factor categorical, with its levels in the order that the study lists."""
        self._refuse_empty_conditions(table)
        ordered = {}
        for factor, listed in self.study.factors.items():
            values = table[factor].astype(str)
            present = sorted(values.unique())
            if listed and sorted(listed) != present:
                raise GazeError(
                    f"The study gives {factor!r} the levels {listed}, but the data has {present}. "
                    "Correct the levels under `factors`."
                )
            if len(present) < 2:
                raise GazeError(
                    f"The factor {factor!r} has only one level, {present[0]!r}. Remove it from "
                    "`factors`, or include data from another level."
                )
            ordered[factor] = pd.Categorical(values, listed or present)
        return table.assign(**ordered)

    def _refuse_empty_conditions(self, table: pd.DataFrame) -> None:
        for name in self.study.conditions:
            if empty := table[name].isna().sum():
                raise GazeError(
                    f"{name} is empty in {empty:,} rows. To leave out the trials without a level, "
                    "list the factor's levels under `factors`. If only target words have a level, "
                    "define them as a region under `regions`."
                )
            if not self.study.factors.get(name) and table[name].isin(NO_VALUE).any():
                raise GazeError(
                    f"{name} is NA in some rows, which could be a level or a missing value. List "
                    "its levels under `factors`, with NA or without."
                )

    def _with_language(self, words: pd.DataFrame) -> pd.DataFrame:
        languages = self.data.languages
        group = self.study.group
        if not languages:
            return words
        if not group or set(languages) != set(words[group]):
            raise GazeError(
                "data.languages does not match the levels of the first factor. Give one language "
                "for each level."
            )
        return words.assign(language=words[group].astype(str).map(languages))


def _in_our_names(study: Study, data: Data) -> Model:
    """Return the study's model with its columns renamed to the names that they have after loading.

    A formula may use a column's name in the files, or the name that a report shows.
    """
    ours = {name: unit for unit in ("participant", "item") for name in [unit, *ALIASES[unit]]}
    ours |= {theirs[0]: name for name, theirs in data.columns.items() if len(theirs) == 1}
    ours |= {"word": "token", "trial": "trial"}
    ours |= {name: name for name in [*data.columns, *study.factors, *study.covariates]}
    by_spelling = {squash(spelling): name for spelling, name in ours.items()}
    stated = study.model.terms.columns
    return study.model.with_names({name: by_spelling.get(squash(name), name) for name in stated})


def _with_ids(words: pd.DataFrame) -> pd.DataFrame:
    """Add `sentence_id` and `type_id`, which number the sentences and the word types.

    Different languages never share an id. The versions of an item share their sentence ids, so that
    cross-validation holds them out together.
    """
    language = list(words.filter(["language"]))
    stimulus = "item" if "item" in words else "text"
    return words.assign(
        sentence_id=words.groupby([*language, stimulus, "sentence"], sort=False).ngroup(),
        type_id=words.groupby([*language, "word_type"], sort=False).ngroup(),
    )
