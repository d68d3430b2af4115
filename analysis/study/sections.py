"""The sections of a study file. docs/study-file.md describes every key."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from analysis.core.errors import GazeError
from analysis.core.formula import StatedTerms
from analysis.core.mixed.population import FEWEST_REPEATS, MOST_REPEATS
from analysis.reading.options import (
    Name,
    Names,
    Settings,
    Source,
    must_be_among,
)
from analysis.sources import locate
from analysis.study.plugins import corpus_names

REGRESSORS = ["brr", "elast", "gbdt", "lgb", "lr", "mlp", "plsr", "rf", "rr"]


class Data(Source):
    """The section `data`, which names either the user's files or a bundled corpus."""

    corpus: str | None = None
    scanpaths: Names = []
    frequency_scale: Literal["rate", "log"] | None = None
    drop_zero_length: bool = False
    languages: dict[str, str] = {}
    readers: int = Field(24, ge=2, le=1000)
    note: str = ""

    @field_validator("corpus")
    @classmethod
    def _known_corpus(cls, name: str | None) -> str | None:
        if name:
            must_be_among([name], corpus_names(), "corpus")
        return name

    @model_validator(mode="after")
    def _files_or_corpus(self) -> Self:
        if bool(self.corpus) == bool(self.files):
            raise ValueError("Give either `files` or a bundled `corpus`.")
        for key in ("clean", "texts", "join", "long", "missing", "recode", "keep", "accuracy"):
            if self.corpus and getattr(self, key) != Data.model_fields[key].default:
                raise ValueError(
                    f"`{key}` applies to `files` only. Remove it when you use a `corpus`."
                )
        return self

    def located(self, folder: Path) -> Self:
        """Return a copy of the settings with full paths. Public files are downloaded if needed."""
        paths: dict[str, Any] = {}
        for key in ("files", "areas", "join", "scanpaths"):
            paths[key] = [str(locate(name, folder)) for name in getattr(self, key)]
        for key in ("texts", "segmentation"):
            paths[key] = getattr(self, key) and str(locate(getattr(self, key), folder))
        return self.model_copy(update=paths)


class Annotate(Settings):
    """The section `annotate`, which says how to compute the predictors that the data lacks."""

    language: str | None = None
    lexicon: Name | None = None
    parser: str = "auto"
    model: Name | None = None
    context: Literal["sentence", "passage"] = "sentence"
    boundary_correction: bool = False
    grammar: Name | None = None


class Model(Settings):
    """The section `model`, which overrides the automatic choices of the reader-level models."""

    fixed: str | None = None
    random: str | None = None
    transform: Literal["log", "none"] = "log"
    logged: Names | None = None

    @model_validator(mode="after")
    def _has_valid_terms(self) -> Self:
        try:
            StatedTerms(self.fixed, self.random)
        except GazeError as error:
            raise ValueError(str(error)) from None
        return self

    @property
    def terms(self) -> StatedTerms:
        """The fixed and random terms that the study states."""
        return StatedTerms(self.fixed, self.random)

    def with_names(self, names: Mapping[str, str]) -> Self:
        """Return a copy of the model with its columns renamed. `names` maps old names to new."""
        logged = self.logged and [names.get(name, name) for name in self.logged]
        return self.model_copy(update=asdict(self.terms.with_names(names)) | {"logged": logged})

    def with_lags(self, lags: Mapping[str, str]) -> Self:
        """Return the model with these lags, each on the scale of the covariate that it maps to."""
        logged = self.logged or []
        logged = [*logged, *(lag for lag, name in lags.items() if name in logged)]
        return self.model_copy(update=asdict(self.terms.with_lags(lags)) | {"logged": logged})


class Primary(Settings):
    """The section `primary`, which names the tests that were chosen in advance."""

    regions: Names = []
    measures: Names = []

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The argument `primary` of `reader_effects`."""
        return self.model_dump(exclude_defaults=True)


Size = Annotated[int, Field(ge=4, le=10_000)]


class Planning(Settings):
    """The section `planning`, which says which new experiments the page on power simulates."""

    effects: Names = []
    readers: list[Size] = []
    items: list[Size] = []
    repeats: int = Field(1000, ge=FEWEST_REPEATS, le=MOST_REPEATS)

    @field_validator("effects", mode="before")
    @classmethod
    def _quoted_names(cls, given: Any) -> Any:
        if any(isinstance(one, dict) for one in (given if isinstance(given, list) else [given])):
            raise ValueError('Put each effect in quotation marks, as in ["sound: on - off"].')
        return given

    @field_validator("readers", "items", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [given]


class Prediction(Settings):
    """The section `prediction`: the models that predict word means, and their cross-validation."""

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
    """The section `ratings`, which names the columns of ratings and comprehension scores."""

    column: str | None = None
    comprehension: str | None = None
    full_comprehension: float = 1
    embeddings: Name | None = None


class Excerpt(Settings):
    """The section `excerpt`, which chooses the examples of text that a report shows."""

    texts: int = Field(3, ge=1, le=10)
    first_word: int = Field(1, ge=1)
    words: int = Field(7, ge=1, le=50)
    reader: str | None = None
    trial: str | None = None


class Power(Settings):
    """The section `power`, which sets up the simulations of false-positive rates and power."""

    # The default is the SD of log mean fixation duration among the 95 readers of SB-SAT.
    reader_sd: float = Field(0.135, ge=0)
    word_sd: float = Field(0.1, ge=0)
    residual_sd: float = Field(0.35, gt=0)
    words: int = Field(50, ge=5, le=1000)
    readers: list[Annotated[int, Field(ge=3, le=1000)]] = Field([10, 15, 30, 60, 120], min_length=1)
    effects: list[float] = Field([0.03, 0.05, 0.1], min_length=1)
    repeats: int = Field(200, ge=10, le=10_000)

    @property
    def sds(self) -> dict[str, float]:
        """The standard deviations of readers, words and residuals, by name."""
        return {"reader": self.reader_sd, "word": self.word_sd, "residual": self.residual_sd}
