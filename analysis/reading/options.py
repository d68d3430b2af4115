"""The settings that say how to read and clean the data. docs/study-file.md describes each key."""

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

from analysis.core.errors import GazeError, did_you_mean
from analysis.reading.columns import free_name

# For each column, its codes, and for each code a level of each factor.
Recodes = Mapping[str, Mapping[str, Mapping[str, str]]]


def must_be_among(names: list[str], choices: Collection[str], kind: str) -> list[str]:
    """The names without repeats, if each is one of the choices."""
    for name in names:
        if name not in choices:
            raise ValueError(f"Unknown {kind} {name!r}. {did_you_mean(name, choices)}")
    return list(dict.fromkeys(names))


def factors_made(recodes: Recodes) -> list[str]:
    """The columns that recoding adds."""
    names = (name for codes in recodes.values() for levels in codes.values() for name in levels)
    return list(dict.fromkeys(map(free_name, names)))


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


class Source(Settings):
    """The files that hold the data, and how to read them."""

    files: Names = []
    areas: Names = []
    texts: Name | None = None
    join: Names = []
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

    @property
    def columns_named(self) -> list[str]:
        """The columns of the files that `recode`, `keep` and `clean.blinks` refer to."""
        blinks = [self.clean.blinks.column] if self.clean.blinks else []
        return [*self.recode, *self.keep, *blinks]

    @field_validator("recode")
    @classmethod
    def _same_factors(cls, recode: dict[str, Any]) -> dict[str, Any]:
        for column, codes in recode.items():
            factors = {frozenset(levels) for levels in codes.values()}
            if len(factors) != 1 or not all(factors):
                raise ValueError(f"Each code of {column} must give a level of the same factors.")
        return recode

    @model_validator(mode="after")
    def _no_conflicts(self) -> Self:
        if self.areas and self.texts:
            raise ValueError("Give the words as either `areas` or `texts`.")
        for key in ("limits", "sds", "blinks"):
            if getattr(self.clean, key) and self.unfixated == "zero":
                raise ValueError(
                    f"With `unfixated: zero`, a value that `clean.{key}` removes would count as "
                    "0 ms. Choose one."
                )
        return self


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
