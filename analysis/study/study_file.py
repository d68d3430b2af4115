"""A study file -> validated settings."""

import re
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from analysis.core.errors import GazeError, did_you_mean
from analysis.core.frames import as_list
from analysis.core.schema import (
    BINARY,
    DURATIONS,
    MEASURES,
    Adjustment,
    MeasureKind,
    Planned,
    Scheme,
)
from analysis.paths import bundled
from analysis.reading.cells import read_text
from analysis.reading.columns import ALIASES, IN_RESULT_TABLES, free_name
from analysis.reading.options import Names, Region, Settings, explain, must_be_among
from analysis.study.plugins import find_corpus, paper_names
from analysis.study.sections import Annotate, Data, Excerpt, Model, Power, Prediction, Rated

OWN_NOTEBOOKS = (".ipynb", ".py")


class Study(Settings):
    """Everything that changes an analysis's results, from a study file or from Python.

    Parameters
    ----------
    The keys of a study file, which docs/study-file.md describes; `title` and `data` are required.
    Paths start from the file's folder, or else from the working folder. Its data is files or a
    corpus: a data frame needs no study, and goes straight to the other functions.

    Examples
    --------
    >>> import analysis
    >>> study = analysis.Study(
    ...     title="Two varieties",
    ...     data={"corpus": "simulation", "readers": 4},
    ...     factors={"group": ["Mandarin", "Cantonese"]},
    ...     by="task",
    ... )
    >>> study.name, study.conditions
    ('two-varieties', ['group', 'task'])
    """

    format: Annotated[Literal["1"], BeforeValidator(str)] = "1"
    title: str
    description: str = ""
    data: Data
    annotate: Annotate | None = None
    factors: dict[str, Names] = {}
    by: Names = []
    measures: Names = ["ffd", "sfd", "tfd"]
    outcomes: dict[str, MeasureKind] = {}
    covariates: Names = []
    labels: dict[str, str] = {}
    contrasts: dict[str, Planned] = {}
    model: Model = Model()
    adjust: Adjustment = "holm"
    trim: bool = False
    regions: dict[str, Region] = {}
    excerpt: Excerpt = Excerpt()
    prediction: Prediction = Prediction()
    ratings: Rated = Rated()
    power: Power = Power()
    seed: int = Field(42, ge=0, lt=2**31)
    published: str | None = None
    notebooks: Names = []
    _path: Path = PrivateAttr()

    def __init__(self, /, **settings: Any) -> None:
        try:
            super().__init__(**settings)
        except ValidationError as error:
            raise GazeError(explain(error)) from None
        name = "-".join(re.findall(r"\w+", self.title.lower())) or "study"
        self._path = Path.cwd() / f"{name}.yaml"

    @model_validator(mode="before")
    @classmethod
    def _outcomes_stand_alone(cls, given: Any) -> Any:
        """With outcomes, there are no measures by default. Listing one as a measure is harmless."""
        if not isinstance(given, dict) or not isinstance(given.get("outcomes"), dict):
            return given
        measures = as_list(given.get("measures") or [])
        return given | {"measures": [name for name in measures if name not in given["outcomes"]]}

    @field_validator("factors", mode="before")
    @classmethod
    def _levels_are_optional(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {given: []}
        if isinstance(given, list):
            return {str(name): [] for name in given}
        return given

    @field_validator("factors")
    @classmethod
    def _free_factors(cls, factors: dict[str, list[str]]) -> dict[str, list[str]]:
        return {free_name(name): levels for name, levels in factors.items()}

    @field_validator("labels")
    @classmethod
    def _no_blank_labels(cls, labels: dict[str, str]) -> dict[str, str]:
        return {name: " ".join(label.split()) for name, label in labels.items() if label.strip()}

    @field_validator("by")
    @classmethod
    def _free_splits(cls, names: list[str]) -> list[str]:
        return [free_name(name) for name in names]

    @field_validator("measures")
    @classmethod
    def _known_measures(cls, names: list[str]) -> list[str]:
        return must_be_among(names, MEASURES, "measure")

    @field_validator("outcomes")
    @classmethod
    def _free_outcomes(cls, outcomes: dict[str, MeasureKind]) -> dict[str, MeasureKind]:
        for name in outcomes.keys() & {*ALIASES, *IN_RESULT_TABLES}:
            raise ValueError(
                f"{name} is a name of ours. If it is that measure, list it under `measures`. "
                f"If not, give it another under data.columns, as in `own_{name}: {name}`."
            )
        return outcomes

    @field_validator("contrasts", mode="before")
    @classmethod
    def _known_schemes(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        schemes = [scheme for scheme in given.values() if isinstance(scheme, str)]
        must_be_among(schemes, get_args(Scheme), "scheme")
        return {free_name(str(factor)): _with_fractions(scheme) for factor, scheme in given.items()}

    @field_validator("notebooks")
    @classmethod
    def _known_notebooks(cls, names: list[str]) -> list[str]:
        names = list(dict.fromkeys(names))
        ours = [name for name in names if not name.endswith(OWN_NOTEBOOKS)]
        must_be_among(ours, _stems("notebooks", "*.ipynb"), "notebook")
        pages = ["index", *(Path(name).stem.casefold() for name in names)]
        if repeated := _repeated(pages):
            raise ValueError(f"Two pages would be called {repeated!r}. Rename your notebook.")
        return names

    @field_validator("published")
    @classmethod
    def _known_paper(cls, name: str | None) -> str | None:
        if name:
            must_be_among([name], paper_names(), "paper")
        return name

    @model_validator(mode="after")
    def _one_role_per_column(self) -> Self:
        if repeated := _repeated([*self.factors, *self.by, *self.covariates, *self.modelled]):
            raise ValueError(
                f"{repeated!r} is named twice among factors, by, covariates and measures."
            )
        return self

    @model_validator(mode="after")
    def _names_are_its_own(self) -> Self:
        if not self.modelled:
            raise ValueError("List at least one of `measures`, or of `outcomes`.")
        if (
            "region" in [*self.covariates, *self.model.terms.columns]
            and "region" not in self.factors
        ):
            raise ValueError(
                "`region` is our name for the words that are analysed. Give your column another "
                "under data.columns, as in `home_region: region`."
            )
        must_be_among(list(self.contrasts), self.factors, "factor under `contrasts`:")
        predictors = [*self.covariates, *self.model.terms.predictors]
        must_be_among(self.model.logged or [], predictors, "covariate under `model.logged`:")
        must_be_among(list(self.display_names), self.named, "column under `labels`:")
        must_be_among(list(self.data.clean.limits), [*DURATIONS, *self.durations], "duration")
        return self

    @property
    def path(self) -> Path:
        """The study's file, or where it would be."""
        return self._path

    @property
    def name(self) -> str:
        """The name of its report folder."""
        return self._path.stem

    @property
    def folder(self) -> Path:
        """Where its paths start from."""
        return self._path.parent

    @property
    def is_bundled(self) -> bool:
        """Whether it comes with the package."""
        return self.name in bundled_studies() and self.folder == bundled("data", "studies")

    @property
    def pages(self) -> dict[str, Path]:
        """The name of each page, and its notebook."""
        pages = {}
        for name in self.notebooks:
            if name.endswith(OWN_NOTEBOOKS):
                pages[Path(name).stem] = self.folder / Path(name).expanduser()
            else:
                pages[name] = bundled("notebooks", f"{name}.ipynb")
        return pages

    @property
    def simulated(self) -> bool:
        """Whether its readers are made up."""
        return self.data.corpus is not None and find_corpus(self.data.corpus).simulated

    @property
    def conditions(self) -> list[str]:
        """The columns that, with `text` and `position`, key the words table."""
        return [*self.factors, *self.by]

    @property
    def named(self) -> list[str]:
        """The user's columns that sentences name."""
        return [*self.conditions, *self.covariates, *self.model.terms.predictors, *self.outcomes]

    @property
    def display_names(self) -> dict[str, str]:
        """Its `labels`, by the names that the columns have once they are loaded."""
        return {
            name if name in self.named else free_name(name): label
            for name, label in self.labels.items()
        }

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

    @property
    def modelled(self) -> list[str]:
        """The measures, and then the user's own outcomes."""
        return [*self.measures, *self.outcomes]

    @property
    def durations(self) -> list[str]:
        """Those of them that are times."""
        own = [name for name, kind in self.outcomes.items() if kind == "duration"]
        return [name for name in self.modelled if name in [*DURATIONS, *own]]

    def as_parameter(self) -> str | dict[str, Any]:
        """What `load_study` turns back into this study: its path, if its file says the same."""
        if self._is_as_in_file():
            return str(self.path)
        return self._as_given() | {"path": str(self.path)}

    def as_yaml(self) -> str:
        """Its settings as a study file. Comments are left out, as they may quote private data."""
        return yaml.safe_dump(
            self._as_given(), allow_unicode=True, sort_keys=False, default_flow_style=None
        )

    def _as_given(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True, by_alias=True)

    def _is_as_in_file(self) -> bool:
        try:
            return load_study(self.path).model_dump() == self.model_dump()
        except GazeError:
            return False


AnyStudy = str | Path | Mapping[str, Any] | Study


def load_study(study: AnyStudy) -> Study:
    """Read and check a study file. No data is loaded yet.

    Parameters
    ----------
    study : the name of a bundled study, the path of a YAML file, or its keys as a dict. A `Study`
        passes through, so that a notebook's cell can be rerun.

    Returns
    -------
    The `Study`.

    Examples
    --------
    >>> import analysis
    >>> analysis.load_study("mcfix").measures
    ['ffd', 'sfd', 'tfd']
    """
    if isinstance(study, Study):
        return study
    if isinstance(study, Mapping):
        loaded = Study(**{key: value for key, value in study.items() if key != "path"})
        loaded._path = Path(study.get("path", loaded.path)).resolve()
        return loaded

    if not isinstance(study, str | Path):
        raise GazeError(f"A study is a name, a file or a Study, not a {type(study).__name__}.")
    path = _locate(str(study))
    text, _ = read_text(path)
    try:
        loaded = Study.of(yaml.load(text, _Loader))
    except yaml.YAMLError as error:
        raise GazeError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    except GazeError as error:
        raise GazeError(f"{path}: {error}") from None
    loaded._path = path.resolve()
    return loaded


def bundled_studies() -> list[str]:
    """The names of the studies that come with the package."""
    return _stems("data/studies", "*.yaml")


class _Loader(yaml.BaseLoader):
    """Every value is text, so that levels like `no` and `01` stay so; and no key hides another."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        if repeated := _repeated([key.value for key, _ in node.value]):
            raise yaml.YAMLError(f"the key {repeated!r} occurs twice.")
        return super().construct_mapping(node, deep)


def _with_fractions(scheme: Any) -> Any:
    """A contrast's weight may be typed as 1/3."""
    if isinstance(scheme, str):
        return scheme
    try:
        return {
            name: {level: float(Fraction(str(weight))) for level, weight in weights.items()}
            for name, weights in scheme.items()
        }
    except (AttributeError, ValueError, ZeroDivisionError):
        raise ValueError("Give a scheme, or numbers as in {NAME: {LEVEL: -1, OTHER: 1}}.") from None


def _locate(name: str) -> Path:
    if name in bundled_studies():
        return bundled("data", "studies", f"{name}.yaml")
    if Path(name).is_file():
        return Path(name)
    advice = did_you_mean(name, bundled_studies())
    raise GazeError(f"{name!r} is neither a study file nor a bundled study. {advice}")


def _repeated(names: list[str]) -> str | None:
    return next((name for name in names if names.count(name) > 1), None)


def _stems(folder: str, pattern: str) -> list[str]:
    return sorted(path.stem for path in bundled(folder).glob(pattern))
