"""A study file -> validated settings."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, PrivateAttr, ValidationError, field_validator, model_validator

from analysis.errors import GazeError, did_you_mean
from analysis.io.columns import free_name
from analysis.io.files import read_text
from analysis.paths import bundled
from analysis.schema import BINARY, MEASURES
from analysis.settings import (
    Annotate,
    Data,
    Excerpt,
    Names,
    Power,
    Prediction,
    Rated,
    Region,
    Settings,
    must_be_among,
)


class Study(Settings):
    format: Literal["1"] = "1"
    title: str
    description: str = ""
    data: Data
    annotate: Annotate | None = None
    factors: dict[str, Names] = {}
    by: Names = []
    measures: Names = Field(["ffd", "sfd", "tfd"], min_length=1)
    covariates: Names = []
    trim: bool = False
    regions: dict[str, Region] = {}
    excerpt: Excerpt = Excerpt()
    prediction: Prediction = Prediction()
    ratings: Rated = Rated()
    power: Power = Power()
    seed: int = Field(42, ge=0, lt=2**31)
    published: str | None = None
    notebooks: Names = Field(min_length=1)
    _path: Path = PrivateAttr()

    @field_validator("factors", mode="before")
    @classmethod
    def _levels_are_optional(cls, given: Any) -> Any:
        if isinstance(given, str | list):
            return {str(name): [] for name in ([given] if isinstance(given, str) else given)}
        return given

    @field_validator("factors", "by")
    @classmethod
    def _free_names(cls, names: Any) -> Any:
        free = [free_name(name) for name in names]
        return dict(zip(free, names.values(), strict=True)) if isinstance(names, dict) else free

    @field_validator("measures")
    @classmethod
    def _known_measures(cls, names: list[str]) -> list[str]:
        return must_be_among(names, list(MEASURES), "measure")

    @field_validator("notebooks")
    @classmethod
    def _known_notebooks(cls, names: list[str]) -> list[str]:
        return must_be_among(names, _stems("notebooks", "*.ipynb"), "notebook")

    @field_validator("published")
    @classmethod
    def _known_paper(cls, name: str | None) -> str | None:
        return name and must_be_among([name], _stems("data/published", "*.yaml"), "paper")[0]

    @model_validator(mode="after")
    def _one_role_per_column(self) -> Self:
        columns = [*self.factors, *self.by, *self.covariates, *self.measures]
        if repeated := [name for name in columns if columns.count(name) > 1]:
            raise ValueError(
                f"{repeated[0]!r} is named twice among factors, by, covariates and measures."
            )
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


class _Loader(yaml.BaseLoader):
    """Every value is text, so that levels such as `no` and `01` stay as written; and no key may hide another."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise yaml.YAMLError(f"the key {repeated[0]!r} occurs twice.")
        return super().construct_mapping(node, deep)


def bundled_studies() -> list[str]:
    return _stems("data/studies", "*.yaml")


def load_study(name_or_path: "str | Path | Study") -> Study:
    """The study of that bundled name or YAML path. A study passes through, so a notebook cell can be rerun."""
    if isinstance(name_or_path, Study):
        return name_or_path
    path = _locate(str(name_or_path))
    try:
        study = Study.model_validate(yaml.load(read_text(path)[0], _Loader))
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
    raise GazeError(
        f"{name!r} is neither a study file nor a bundled study. {did_you_mean(name, bundled_studies())}"
    )


def _explain(error: Any) -> str:
    place = ".".join(map(str, error["loc"]))
    message = error["msg"].removeprefix("Value error, ").rstrip(".")
    if error["type"] == "model_type":
        message = "Expected lines of the form `key: value`"
    return f"{place + ': ' if place else ''}{message}{'' if message.endswith('?') else '.'}"


def _stems(folder: str, pattern: str) -> list[str]:
    return sorted(path.stem for path in bundled(folder).glob(pattern))
