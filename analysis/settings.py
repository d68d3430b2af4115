"""The sections of a study file. docs/study-file.md describes every key."""

from collections.abc import Collection, Mapping
from os import PathLike, fspath
from typing import Annotated, Any, Literal, Self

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
from analysis.schema import DURATIONS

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


def _is_blank(given: Any) -> bool:
    return isinstance(given, str) and not given


def _listed(given: Any) -> Any:
    """One name may stand without brackets."""
    if isinstance(given, str | PathLike):
        return [given] if given else []
    return given


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[list[Name], BeforeValidator(_listed)]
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
        must_be_among(list(map(str, given)), cls.model_fields, "key")
        return {key: value for key, value in given.items() if not _is_blank(value)}


class Clean(Settings):
    """What to leave out of the data."""

    readers: Names = []
    fixations: Limits | None = None
    limits: dict[str, Limits] = {}

    @field_validator("limits")
    @classmethod
    def _known_durations(cls, limits: dict[str, Limits]) -> dict[str, Limits]:
        must_be_among(list(limits), DURATIONS, "duration")
        return limits


class Data(Settings):
    """Where the data is, and how to read it."""

    corpus: str | None = None
    files: Names = []
    areas: Names = []
    scanpaths: Names = []
    segmentation: Name | None = None
    columns: dict[str, Names] = {}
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

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.corpus) == bool(self.files):
            raise ValueError("Give either `files` or a bundled `corpus`.")
        if self.corpus and self.clean != Clean():
            raise ValueError("`clean` applies to `files` only.")
        if self.clean.limits and self.unfixated == "zero":
            raise ValueError(
                "With `unfixated: zero`, a value beyond `clean.limits` would count as 0 ms. "
                "Choose one."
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


class Region(Settings):
    """The words whose `column` is `value`, or whose position it holds, moved on by `offset`."""

    column: str
    value: Annotated[str, BeforeValidator(str)] | None = None
    offset: int = 0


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
