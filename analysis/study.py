"""A study file -> validated settings. docs/study-file.md describes every key."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from analysis.corpus.schema import BINARY, MEASURES
from analysis.errors import GazeError, did_you_mean
from analysis.paths import bundled

REGRESSORS = ["brr", "elast", "gbdt", "lgb", "lr", "mlp", "plsr", "rf", "rr"]
Corpus = Literal["mcfix", "mcfix-features", "simulation"]


def _must_be_among(names: list[str], choices: list[str], kind: str) -> list[str]:
    for name in names:
        if name not in choices:
            raise ValueError(f"Unknown {kind} {name!r}. {did_you_mean(name, choices)}")
    return list(dict.fromkeys(names))


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, dict):
            _must_be_among(list(map(str, given)), list(cls.model_fields), "key")
        return given


class Data(Settings):
    corpus: Corpus
    note: str = ""
    unfixated: Literal["drop", "zero"] = "drop"
    drop_zero_length: bool = False
    languages: dict[str, str] = {}
    readers: int = Field(24, ge=2, le=1000)


class Prediction(Settings):
    data: Data | None = None
    split: Literal["rows", "sentences"] = "sentences"
    folds: int = Field(5, ge=2)
    regressors: list[str] = Field(REGRESSORS, min_length=1)
    surprisal: dict[str, list[str]] = {}

    @field_validator("regressors")
    @classmethod
    def _known_regressors(cls, names: list[str]) -> list[str]:
        return _must_be_among(names, REGRESSORS, "regressor")


class Excerpt(Settings):
    texts: int = Field(3, ge=1, le=10)
    first_word: int = Field(1, ge=1)
    words: int = Field(7, ge=1, le=50)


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


class Study(Settings):
    format: Literal[1] = 1
    title: str
    description: str = ""
    data: Data
    factors: dict[str, list[str]] = {}
    by: list[str] = []
    measures: list[str] = Field(["ffd", "sfd", "tfd"], min_length=1)
    covariates: list[str] = []
    excerpt: Excerpt = Excerpt()
    prediction: Prediction = Prediction()
    power: Power = Power()
    seed: int = Field(42, ge=0, lt=2**31)
    published: str | None = None
    notebooks: list[str] = Field(min_length=1)
    _path: Path = PrivateAttr()

    @field_validator("measures")
    @classmethod
    def _known_measures(cls, names: list[str]) -> list[str]:
        return _must_be_among(names, list(MEASURES), "measure")

    @field_validator("notebooks")
    @classmethod
    def _known_notebooks(cls, names: list[str]) -> list[str]:
        return _must_be_among(names, _stems("notebooks", "*.ipynb"), "notebook")

    @field_validator("published")
    @classmethod
    def _known_paper(cls, name: str | None) -> str | None:
        return name and _must_be_among([name], _stems("data/published", "*.yaml"), "paper")[0]

    @model_validator(mode="after")
    def _one_role_per_column(self) -> Self:
        columns = [*self.factors, *self.by, *self.covariates, *self.measures]
        if repeated := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(f"{repeated[0]!r} is named twice among factors, by, covariates and measures.")
        return self

    @property
    def path(self) -> Path:
        return self._path

    @property
    def name(self) -> str:
        return self._path.stem

    @property
    def simulated(self) -> bool:
        return self.data.corpus == "simulation"

    @property
    def conditions(self) -> list[str]:
        """The columns that, with `text` and `position`, key the words table."""
        return [*self.factors, *self.by]

    @property
    def group(self) -> str:
        """The factor that word-level analyses compare, or the empty string."""
        return next(iter(self.factors), "")

    @property
    def groups(self) -> list[str]:
        """The same as a list, which may be empty."""
        return list(self.factors)[:1]

    @property
    def splits(self) -> list[str]:
        """The columns whose levels word-level analyses keep apart."""
        return [*self.by, *list(self.factors)[1:]]

    @property
    def graded_measures(self) -> list[str]:
        """The measures that are not yes-or-no."""
        return [name for name in self.measures if name not in BINARY]


def bundled_studies() -> list[str]:
    return _stems("data/studies", "*.yaml")


def load_study(name_or_path: "str | Path | Study") -> Study:
    """The study of that bundled name or YAML path. A study passes through, so a notebook cell can be rerun."""
    if isinstance(name_or_path, Study):
        return name_or_path
    path = _locate(str(name_or_path))
    try:
        study = Study.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise GazeError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except ValidationError as error:
        raise GazeError(f"{path}: " + " ".join(map(_explain, error.errors()))) from error
    study._path = path.resolve()
    return study


def _locate(name: str) -> Path:
    if name in bundled_studies():
        return bundled("data", "studies", f"{name}.yaml")
    if Path(name).is_file():
        return Path(name)
    raise GazeError(f"{name!r} is neither a study file nor a bundled study. {did_you_mean(name, bundled_studies())}")


def _explain(error: Any) -> str:
    place = ".".join(map(str, error["loc"]))
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "model_type":
        message = "Expected lines of the form `key: value`"
    return f"{place + ': ' if place else ''}{message}{'' if message.endswith('?') else '.'}"


def _stems(folder: str, pattern: str) -> list[str]:
    return sorted(path.stem for path in bundled(folder).glob(pattern))
