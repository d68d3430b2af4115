"""Read a study file and validate its settings."""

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
    MOST_LAGS,
    Adjustment,
    MeasureKind,
    Planned,
    Scheme,
)
from analysis.paths import bundled
from analysis.reading.cells import read_text
from analysis.reading.columns import ALIASES, IN_RESULT_TABLES, IN_TESTS, free_name
from analysis.reading.options import Names, Region, Settings, explain, must_be_among
from analysis.study.plugins import find_corpus, paper_names
from analysis.study.sections import (
    Annotate,
    Data,
    Excerpt,
    Model,
    Planning,
    Power,
    Prediction,
    Primary,
    Rated,
)

OWN_NOTEBOOKS = (".ipynb", ".py")


class Study(Settings):
    """The validated settings of an analysis, from a study file or from Python.

    A study holds the settings that affect the results. The keyword arguments are the keys of a
    study file. The main keys are listed here, and docs/study-file.md describes all of them.

    Parameters
    ----------
    title : str
        The title of the report. Required.
    data : dict
        Either `files` or a bundled `corpus`, and how to read and clean the data. Required.
    factors : dict, list of str or str, optional
        The columns whose levels are compared. A dict also lists each factor's levels, with the
        reference level first.
    by : str or list of str, optional
        The columns whose levels are analysed separately.
    measures : str or list of str, optional
        The reading measures to analyse. The default is `ffd`, `sfd` and `tfd`, unless `outcomes` is
        given.
    outcomes : dict, optional
        Your own dependent variables. Each column's name maps to its kind, which is `duration`,
        `count`, `binary` or `number`.
    covariates : str or list of str, optional
        The columns that the models adjust for.
    regions : dict, optional
        The definition of each target region, by name. By default, all words are analysed.
    notebooks : str or list of str, optional
        The pages of the report, in order.
    **settings
        Any other key of a study file, such as `annotate`, `contrasts` or `model`.

    Notes
    -----
    Relative paths start from the folder of the study file, or from the working folder if the study
    was made in Python. The data cannot be a data frame. To analyse a data frame, pass it directly
    to a function such as `reader_effects`.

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
    spillover: int = Field(0, ge=0, le=MOST_LAGS)
    labels: dict[str, str] = {}
    contrasts: dict[str, Planned] = {}
    model: Model = Model()
    adjust: Adjustment = "holm"
    primary: Primary = Primary()
    smallest_effect: dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]] = {}
    planning: Planning = Planning()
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
        """If there are `outcomes`, give `measures` no default and remove the outcomes from it."""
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
        return [free_name(name, IN_TESTS) for name in names]

    @field_validator("measures")
    @classmethod
    def _known_measures(cls, names: list[str]) -> list[str]:
        return must_be_among(names, MEASURES, "measure")

    @field_validator("outcomes")
    @classmethod
    def _free_outcomes(cls, outcomes: dict[str, MeasureKind]) -> dict[str, MeasureKind]:
        for name in outcomes.keys() & {*ALIASES, *IN_RESULT_TABLES}:
            raise ValueError(
                f"{name} is a name that this package uses. If you mean the built-in measure, list "
                "it under `measures`. If not, rename your column under data.columns, as in "
                f"`own_{name}: {name}`."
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
                f"{repeated!r} is named twice among factors, by, covariates, measures and "
                "outcomes. List it only once."
            )
        return self

    @model_validator(mode="after")
    def _names_are_its_own(self) -> Self:
        if not self.modelled:
            raise ValueError(
                "The study has nothing to analyse. List at least one name under `measures` or "
                "`outcomes`."
            )
        if (
            "region" in [*self.covariates, *self.model.terms.columns]
            and "region" not in self.factors
        ):
            raise ValueError(
                "This package uses the name `region` for the words that are analysed. Rename your "
                "column under data.columns, as in `home_region: region`."
            )
        must_be_among(list(self.contrasts), self.factors, "factor under `contrasts`:")
        predictors = [*self.covariates, *self.model.terms.predictors]
        must_be_among(self.model.logged or [], predictors, "covariate under `model.logged`:")
        must_be_among(list(self.display_names), self.named, "column under `labels`:")
        must_be_among(self.primary.regions, self.regions, "region under `primary`:")
        must_be_among(self.primary.measures, self.modelled, "measure under `primary`:")
        binary = [
            name for name in self.modelled if name in BINARY or self.outcomes.get(name) == "binary"
        ]
        kind = "duration or probability under `smallest_effect`:"
        must_be_among(list(self.smallest_effect), [*self.durations, *binary], kind)
        must_be_among(list(self.data.clean.limits), [*DURATIONS, *self.durations], "duration")
        return self

    @property
    def path(self) -> Path:
        """The path of the study file. A study made in Python gets a path from its title."""
        return self._path

    @property
    def name(self) -> str:
        """The file's name without its suffix, which also names the report folder."""
        return self._path.stem

    @property
    def folder(self) -> Path:
        """The folder from which the study's relative paths start."""
        return self._path.parent

    @property
    def is_bundled(self) -> bool:
        """Whether the study comes with the package."""
        return self.name in bundled_studies() and self.folder == bundled("data", "studies")

    @property
    def pages(self) -> dict[str, Path]:
        """The path of each page's notebook, by the name of the page."""
        pages = {}
        for name in self.notebooks:
            if name.endswith(OWN_NOTEBOOKS):
                pages[Path(name).stem] = self.folder / Path(name).expanduser()
            else:
                pages[name] = bundled("notebooks", f"{name}.ipynb")
        return pages

    @property
    def simulated(self) -> bool:
        """Whether the study's data is simulated."""
        return self.data.corpus is not None and find_corpus(self.data.corpus).simulated

    @property
    def conditions(self) -> list[str]:
        """The factors and `by` columns. With `text` and `position`, they identify a word's row."""
        return [*self.factors, *self.by]

    @property
    def named(self) -> list[str]:
        """The user's columns that the text of a report may mention."""
        return [*self.conditions, *self.covariates, *self.model.terms.predictors, *self.outcomes]

    @property
    def display_names(self) -> dict[str, str]:
        """The study's `labels`, keyed by the names that the columns have after loading."""
        return {
            name if name in self.named else free_name(name): label
            for name, label in self.labels.items()
        }

    @property
    def group(self) -> str:
        """The first factor, which word-level analyses compare. It is "" if there is no factor."""
        return next(iter(self.factors), "")

    @property
    def groups(self) -> list[str]:
        """A list that holds the first factor, or an empty list if there is no factor."""
        return list(self.factors)[:1]

    @property
    def splits(self) -> list[str]:
        """The columns whose levels are analysed separately in word-level analyses."""
        return [*self.by, *list(self.factors)[1:]]

    @property
    def graded_measures(self) -> list[str]:
        """The measures that are not binary."""
        return [name for name in self.measures if name not in BINARY]

    @property
    def modelled(self) -> list[str]:
        """The names of the measures, followed by the names of the user's own outcomes."""
        return [*self.measures, *self.outcomes]

    @property
    def durations(self) -> list[str]:
        """The measures and outcomes that are durations."""
        own = [name for name, kind in self.outcomes.items() if kind == "duration"]
        return [name for name in self.modelled if name in [*DURATIONS, *own]]

    def as_parameter(self) -> str | dict[str, Any]:
        """Return a value from which `load_study` can recreate this study.

        The value is the path of the study file if that file has the same settings. Otherwise it is
        a dict of the settings.
        """
        if self._is_as_in_file():
            return str(self.path)
        return self._as_given() | {"path": str(self.path)}

    def as_yaml(self) -> str:
        """Return the settings as YAML. Comments are left out, as they may quote private data."""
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
    """Read and validate a study's settings, without loading its data.

    Parameters
    ----------
    study : str, Path, dict or Study
        The name of a bundled study, the path of a YAML file, or a dict with the keys of a study
        file. A `Study` is returned unchanged, so that a notebook cell can be run again.

    Returns
    -------
    Study
        The validated settings.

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
        raise GazeError(
            f"A {type(study).__name__} cannot be loaded as a study. Give the name of a bundled "
            "study, the path of a study file, a dict or a Study."
        )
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
    """Return the names of the studies that come with the package."""
    return _stems("data/studies", "*.yaml")


class _Loader(yaml.BaseLoader):
    """A YAML loader that refuses repeated keys, and reads every value as text.

    Levels such as `no` and `01` would otherwise become False and 1.
    """

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        if repeated := _repeated([key.value for key, _ in node.value]):
            raise yaml.YAMLError(f"the key {repeated!r} occurs twice. Give it only once.")
        return super().construct_mapping(node, deep)


def _with_fractions(scheme: Any) -> Any:
    """Convert contrast weights to floats. A weight may be written as a fraction, such as 1/3."""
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
