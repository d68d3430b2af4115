"""The sections of a study file. docs/study-file.md describes every key."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from analysis.errors import did_you_mean
from analysis.schema import DURATIONS

REGRESSORS = ["brr", "elast", "gbdt", "lgb", "lr", "mlp", "plsr", "rf", "rr"]


def must_be_among(names: list[str], choices: list[str], kind: str) -> list[str]:
    for name in names:
        if name not in choices:
            raise ValueError(f"Unknown {kind} {name!r}. {did_you_mean(name, choices)}")
    return list(dict.fromkeys(names))


def _rising(limits: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= limits[0] < limits[1]:
        raise ValueError("Give the shortest duration, then the longest.")
    return limits


# One name may stand without brackets.
Names = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] * bool(given) if isinstance(given, str) else given),
]
Limits = Annotated[tuple[float, float], AfterValidator(_rising)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        must_be_among(list(map(str, given)), list(cls.model_fields), "key")
        return {key: value for key, value in given.items() if value != ""}


class Clean(Settings):
    readers: Names = []
    fixations: Limits | None = None
    limits: dict[str, Limits] = {}

    @field_validator("limits")
    @classmethod
    def _known_durations(cls, limits: dict[str, Limits]) -> dict[str, Limits]:
        must_be_among(list(limits), list(DURATIONS), "duration")
        return limits


class Data(Settings):
    corpus: Literal["mcfix", "mcfix-features", "meco", "ucl", "sbsat", "simulation"] | None = None
    files: Names = []
    areas: Names = []
    scanpaths: Names = []
    segmentation: str | None = None
    columns: dict[str, Names] = {}
    encoding: str | None = None
    unfixated: Literal["drop", "zero"] = "drop"
    clean: Clean = Clean()
    surprisal_unit: Literal["bits", "nats"] = "bits"
    drop_zero_length: bool = False
    languages: dict[str, str] = {}
    readers: int = Field(24, ge=2, le=1000)
    note: str = ""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.corpus) == bool(self.files):
            raise ValueError("Give either `files` or a bundled `corpus`.")
        if self.corpus and self.clean != Clean():
            raise ValueError("`clean` applies to `files` only.")
        if self.clean.limits and self.unfixated == "zero":
            raise ValueError(
                "With `unfixated: zero`, a value beyond `clean.limits` would count as 0 ms. Choose one."
            )
        return self


class Annotate(Settings):
    language: str | None = None
    lexicon: str | None = None
    parser: str = "auto"
    model: str | None = None
    context: Literal["sentence", "passage"] = "sentence"
    boundary_correction: bool = False


class Region(Settings):
    """The words whose `column` is `value`, or else the word whose position it holds; then `offset` words on."""

    column: str
    value: str | None = None
    offset: int = 0


class Prediction(Settings):
    data: Data | None = None
    split: Literal["rows", "sentences"] = "sentences"
    folds: int = Field(5, ge=2)
    regressors: Names = Field(REGRESSORS, min_length=1)
    surprisal: dict[str, Names] = {}
    layout: bool = False
    embeddings: dict[str, dict[str, str]] = {}

    @field_validator("regressors")
    @classmethod
    def _known_regressors(cls, names: list[str]) -> list[str]:
        return must_be_among(names, REGRESSORS, "regressor")


class Rated(Settings):
    column: str | None = None
    comprehension: str | None = None
    full_comprehension: float = 1
    embeddings: str | None = None


class Excerpt(Settings):
    texts: int = Field(3, ge=1, le=10)
    first_word: int = Field(1, ge=1)
    words: int = Field(7, ge=1, le=50)
    reader: str | None = None
    trial: str | None = None


class Power(Settings):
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
