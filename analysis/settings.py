"""The sections of a study file. docs/study-file.md describes every key."""

from collections.abc import Callable, Collection, Mapping
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from analysis.datasets import CORPORA
from analysis.errors import GazeError, did_you_mean
from analysis.formula import Formula, parse_terms, renamed

Scheme = Literal["first", "successive", "helmert", "pairwise"]
Adjustment = Literal["holm", "bonferroni", "none"]
# A factor's contrasts: a scheme, or for each name the weights of some levels.
Planned = Scheme | dict[str, dict[Any, float]]

REGRESSORS = ["brr", "elast", "gbdt", "lgb", "lr", "mlp", "plsr", "rf", "rr"]


def must_be_among(names: list[str], choices: Collection[str], kind: str) -> list[str]:
    """The names without repeats, if each is one of the choices."""
    for name in names:
        if name not in choices:
            raise ValueError(f"Unknown {kind} {name!r}. {did_you_mean(name, choices)}")
    return list(dict.fromkeys(names))


def explain(error: ValidationError) -> str:
    """Each fault as a sentence, behind the key that it concerns."""
    sentences = []
    for fault in error.errors():
        message = fault["msg"].removeprefix("Value error, ").rstrip(".")
        if fault["type"] == "model_type":
            message = "Expected lines of the form `key: value`"
        if fault["loc"]:
            message = f"{'.'.join(map(str, fault['loc']))}: {message}"
        sentences.append(message if message.endswith("?") else f"{message}.")
    return " ".join(sentences)


def _rising(limits: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= limits[0] < limits[1]:
        raise ValueError("Give the shortest duration, then the longest.")
    return limits


def _path_as_text(given: Any) -> Any:
    return fspath(given) if isinstance(given, PathLike) else given


def _truth_as_text(given: Any) -> Any:
    return str(given) if isinstance(given, bool) else given


def _is_blank(given: Any) -> bool:
    return isinstance(given, str) and not given


def _listed(given: Any) -> Any:
    """One name may stand without brackets."""
    if isinstance(given, str | PathLike):
        return [given] if given else []
    return given


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[list[Name], BeforeValidator(_listed)]
Values = Annotated[list[str], BeforeValidator(lambda given: np.atleast_1d(given).tolist())]
Limits = Annotated[tuple[float, float], AfterValidator(_rising)]


class Settings(BaseModel):
    """A section whose keys are checked, and in which a key with no value counts as absent."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """The section with these values, or a GazeError that names the fault."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise GazeError(explain(error)) from None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        must_be_among(list(map(str, given)), keys, "key")
        return {key: value for key, value in given.items() if not _is_blank(value)}


class Merge(Settings):
    """Fixations `below` a duration join a neighbour within so many `pixels`, or else `areas`."""

    below: float = Field(80, gt=0)
    pixels: float | None = Field(None, gt=0)
    areas: int = Field(0, ge=0)

    @property
    def nearness(self) -> str:
        if self.pixels is not None:
            return f"within {self.pixels:g} pixels"
        return f"at most {self.areas} from its area" if self.areas else "in the same area"


class Blinks(Settings):
    """The `column` that marks blinks, and `within` how many words of a region one spoils it."""

    column: str = "CURRENT_FIX_BLINK_AROUND"
    within: int = Field(1, ge=0, le=100)

    @property
    def nearness(self) -> str:
        words = {0: "on it", 1: "on it or next to it"}
        return words.get(self.within, f"within {self.within} words of it")


class Clean(Settings):
    """What to leave out of the data."""

    readers: Names = []
    accuracy: float | None = Field(None, gt=0, le=1)
    merge: Merge | None = None
    fixations: Limits | None = None
    keep_strays: bool = False
    blinks: Blinks | None = None
    limits: dict[str, Limits] = {}
    sds: float | None = Field(None, ge=1)


class Rule(Settings):
    """What a column must be for a row to be kept: one of the `values`, or within strict bounds."""

    values: list[Annotated[str, BeforeValidator(str)]] = []
    above: float | None = None
    below: float | None = None

    def __str__(self) -> str:
        bounds = {"above": self.above, "below": self.below}
        limits = [f"{side} {bound:g}" for side, bound in bounds.items() if bound is not None]
        return " or ".join(self.values) or " and ".join(limits)

    @model_validator(mode="wrap")
    @classmethod
    def _values_or_bounds(cls, given: Any, handler: Callable[[Any], Self]) -> Self:
        if not isinstance(given, dict | cls):
            given = {"values": given if isinstance(given, list) else [given]}
        rule = handler(given)
        if bool(rule.values) == (rule.above is not None or rule.below is not None):
            raise ValueError("Give a value, a list of them, or `above` and `below`.")
        return rule


class Long(Settings):
    """In long form, the column that `names` each row's measure, and that of its `values`."""

    names: str
    values: str


class Data(Settings):
    """Where the data is, and how to read it."""

    corpus: str | None = None
    files: Names = []
    areas: Names = []
    texts: Name | None = None
    join: Names = []
    scanpaths: Names = []
    segmentation: Name | None = None
    columns: dict[str, Names] = {}
    long: Long | None = None
    missing: dict[str, Values] = {}
    recode: dict[str, dict[str, dict[str, str]]] = {}
    keep: dict[str, Rule] = {}
    accuracy: str | None = None
    encoding: str | None = None
    unfixated: Literal["drop", "zero"] = "drop"
    clean: Clean = Clean()
    surprisal_unit: Literal["bits", "nats"] = "bits"
    frequency_scale: Literal["rate", "log"] | None = None
    drop_zero_length: bool = False
    languages: dict[str, str] = {}
    readers: int = Field(24, ge=2, le=1000)
    note: str = ""

    @field_validator("corpus")
    @classmethod
    def _known_corpus(cls, name: str | None) -> str | None:
        if name:
            must_be_among([name], CORPORA, "corpus")
        return name

    @field_validator("recode")
    @classmethod
    def _same_factors(cls, recode: dict[str, Any]) -> dict[str, Any]:
        for column, codes in recode.items():
            factors = {frozenset(levels) for levels in codes.values()}
            if len(factors) != 1 or not all(factors):
                raise ValueError(f"Each code of {column} must give a level of the same factors.")
        return recode

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.corpus) == bool(self.files):
            raise ValueError("Give either `files` or a bundled `corpus`.")
        if self.areas and self.texts:
            raise ValueError("Give the words as either `areas` or `texts`.")
        for key in ("clean", "texts", "join", "long", "missing", "recode", "keep", "accuracy"):
            if self.corpus and getattr(self, key) != Data.model_fields[key].default:
                raise ValueError(f"`{key}` applies to `files` only.")
        for key in ("limits", "sds", "blinks"):
            if getattr(self.clean, key) and self.unfixated == "zero":
                raise ValueError(
                    f"With `unfixated: zero`, a value that `clean.{key}` removes would count as "
                    "0 ms. Choose one."
                )
        return self


class Annotate(Settings):
    """How to compute the predictors that the data lacks."""

    language: str | None = None
    lexicon: Name | None = None
    parser: str = "auto"
    model: Name | None = None
    context: Literal["sentence", "passage"] = "sentence"
    boundary_correction: bool = False
    grammar: Name | None = None


class Region(Settings):
    """Words marked by a `column`, or `from` one position `to` another; moved on by `offset`.

    The column has the `value`, or flags the words, or holds a position.
    """

    column: str | None = None
    value: Annotated[str | None, BeforeValidator(_truth_as_text)] = None
    first: str | None = Field(None, alias="from")
    to: str | None = None
    offset: int = 0
    by_word: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        has_column = self.column is not None and self.first is self.to is None
        has_ends = self.column is self.value is None and None not in (self.first, self.to)
        if not has_column and not has_ends:
            raise ValueError("Give either a `column`, or both `from` and `to`.")
        return self

    def __str__(self) -> str:
        words = f"the words from {self.first} to {self.to}"
        if self.column:
            words = (
                f"where {self.column} is {self.value}" if self.value else f"marked by {self.column}"
            )
        return f"{words}, offset by {self.offset}" if self.offset else words

    @property
    def columns(self) -> list[str]:
        """Those of the data that it names."""
        ends = [end for end in (self.first, self.to) if end and not end.isdecimal()]
        return [self.column] if self.column else ends


class Model(Settings):
    """What replaces the automatic choices of the reader-level models."""

    fixed: str | None = None
    random: str | None = None
    transform: Literal["log", "none"] = "log"
    logged: Names | None = None

    @model_validator(mode="after")
    def _each_in_its_place(self) -> Self:
        if "~" in f"{self.fixed}{self.random}":
            raise ValueError(
                "Give only the terms, without `y ~`. Each measure is modelled in turn."
            )
        if self.fixed and _terms(self.fixed).random:
            raise ValueError("Terms with a bar belong under `random`.")
        if self.random and (any(_terms(self.random).fixed) or not _terms(self.random).random):
            raise ValueError("Each term of `random` needs a bar, as in (1 | participant).")
        return self

    @property
    def predictors(self) -> list[str]:
        """The columns that `fixed` names."""
        return _columns_of(self.fixed)

    @property
    def transformed(self) -> set[str]:
        """The columns that `fixed` has only inside a function, as in log(frequency)."""
        variables = parse_terms(self.fixed or "1").variables
        return set(self.predictors) - {one.column for one in variables if not one.function}

    @property
    def columns(self) -> list[str]:
        """The columns that either part names."""
        return list(dict.fromkeys([*self.predictors, *_columns_of(self.random)]))

    def with_names(self, names: Mapping[str, str]) -> Self:
        """The same model, with other names for some columns."""
        parts = {"fixed": self.fixed, "random": self.random}
        changes: dict[str, Any] = {key: renamed(text, names) for key, text in parts.items() if text}
        if self.logged:
            changes["logged"] = [names.get(name, name) for name in self.logged]
        return self.model_copy(update=changes)


def _terms(text: str) -> Formula:
    try:
        return parse_terms(text)
    except GazeError as error:
        raise ValueError(str(error)) from None


def _columns_of(text: str | None) -> list[str]:
    return list(dict.fromkeys(variable.column for variable in parse_terms(text or "1").variables))


class Prediction(Settings):
    """What predicts the word means, and on which folds."""

    data: Data | None = None
    split: Literal["rows", "sentences"] = "sentences"
    folds: int = Field(5, ge=2)
    regressors: Names = Field(REGRESSORS, min_length=1)
    surprisal: dict[str, Names] = {}
    layout: bool = False
    embeddings: dict[str, dict[str, Name]] = {}

    @field_validator("regressors")
    @classmethod
    def _known_regressors(cls, names: list[str]) -> list[str]:
        return must_be_among(names, REGRESSORS, "regressor")


class Rated(Settings):
    """The columns that hold each trial's rating and comprehension."""

    column: str | None = None
    comprehension: str | None = None
    full_comprehension: float = 1
    embeddings: Name | None = None


class Excerpt(Settings):
    """What a report shows of the text."""

    texts: int = Field(3, ge=1, le=10)
    first_word: int = Field(1, ge=1)
    words: int = Field(7, ge=1, le=50)
    reader: str | None = None
    trial: str | None = None


class Power(Settings):
    """The simulated experiments that show false positives and power."""

    # The readers' SD is that of log mean fixation duration among the 95 readers of SB-SAT.
    reader_sd: float = Field(0.135, ge=0)
    word_sd: float = Field(0.1, ge=0)
    residual_sd: float = Field(0.35, gt=0)
    words: int = Field(50, ge=5, le=1000)
    readers: list[Annotated[int, Field(ge=3, le=1000)]] = Field([10, 15, 30, 60, 120], min_length=1)
    effects: list[float] = Field([0.03, 0.05, 0.1], min_length=1)
    repeats: int = Field(200, ge=10, le=10_000)

    @property
    def sds(self) -> dict[str, float]:
        return {"reader": self.reader_sd, "word": self.word_sd, "residual": self.residual_sd}
