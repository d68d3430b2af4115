"""Define and validate the settings for reading and cleaning data.

docs/study-file.md describes each key.
"""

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

# The nested keys are a column, one of its codes, and a factor. The value is the factor's level.
Recodes = Mapping[str, Mapping[str, Mapping[str, str]]]


def must_be_among(names: list[str], choices: Collection[str], kind: str) -> list[str]:
    """Return the names without duplicates. Raise a ValueError if one is not among the choices."""
    for name in names:
        if name not in choices:
            raise ValueError(f"Unknown {kind} {name!r}. {did_you_mean(name, choices)}")
    return list(dict.fromkeys(names))


def factors_made(recodes: Recodes) -> list[str]:
    """Return the names of the factor columns that recoding adds."""
    names = (name for codes in recodes.values() for levels in codes.values() for name in levels)
    return list(dict.fromkeys(map(free_name, names)))


def explain(error: ValidationError) -> str:
    """Return a message with a sentence for each validation error, preceded by the error's key."""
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
        raise ValueError(
            "The limits must be increasing and not negative. Give the shortest duration, then the "
            "longest."
        )
    return limits


def _path_as_text(given: Any) -> Any:
    return fspath(given) if isinstance(given, PathLike) else given


def _truth_as_text(given: Any) -> Any:
    return str(given) if isinstance(given, bool) else given


def _is_blank(given: Any) -> bool:
    return isinstance(given, str) and not given


def _listed(given: Any) -> Any:
    """Wrap a single name in a list, so that a study file may omit the brackets."""
    if isinstance(given, str | PathLike):
        return [given] if given else []
    return given


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[list[Name], BeforeValidator(_listed)]
Values = Annotated[list[str], BeforeValidator(lambda given: np.atleast_1d(given).tolist())]
Limits = Annotated[tuple[float, float], AfterValidator(_rising)]


class Settings(BaseModel):
    """The base class of a study's sections. It refuses unknown keys, and ignores empty values."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Return the validated section, or raise a GazeError that says what is wrong."""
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
    """The settings for merging short fixations into their neighbours.

    A fixation shorter than `below` ms is merged if the previous or next fixation is at most
    `pixels` away. If `pixels` is not given, the limit is a distance of `areas` interest areas.
    """

    below: float = Field(80, gt=0)
    pixels: float | None = Field(None, gt=0)
    areas: int = Field(0, ge=0)

    @property
    def nearness(self) -> str:
        """The distance limit in words, for the log."""
        if self.pixels is not None:
            return f"within {self.pixels:g} pixels"
        return f"at most {self.areas} from its area" if self.areas else "in the same area"


class Blinks(Settings):
    """The settings for excluding regions that are near a blink.

    `column` flags the blinks. A region is excluded if a blink is at most `within` words from it.
    """

    column: str = "CURRENT_FIX_BLINK_AROUND"
    within: int = Field(1, ge=0, le=100)

    @property
    def nearness(self) -> str:
        """The distance limit in words, for the log."""
        words = {0: "on it", 1: "on it or next to it"}
        return words.get(self.within, f"within {self.within} words of it")


class Clean(Settings):
    """The settings that say which readers, fixations and values to exclude."""

    readers: Names = []
    accuracy: float | None = Field(None, gt=0, le=1)
    merge: Merge | None = None
    fixations: Limits | None = None
    keep_strays: bool = False
    blinks: Blinks | None = None
    limits: dict[str, Limits] = {}
    sds: float | None = Field(None, ge=1)


class Rule(Settings):
    """The condition that a column must meet for a row to be kept.

    The cell must either be one of the `values`, or lie strictly `above` and `below` the bounds.
    """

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
    """The layout of a table in long form.

    `names` is the column that names each row's measure, and `values` is the column of values.
    """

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
    def without_rules(self) -> "Source":
        """Only the settings that say what a cell means, for a further file of the same study."""
        return Source(columns=self.columns, encoding=self.encoding, missing=self.missing)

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
                raise ValueError(
                    f"The codes of {column} do not all set the same factors. Give each code one "
                    "level of every factor."
                )
        return recode

    @model_validator(mode="after")
    def _no_conflicts(self) -> Self:
        if self.areas and self.texts:
            raise ValueError("`areas` and `texts` both supply the words. Give only one of them.")
        for key in ("limits", "sds", "blinks"):
            if getattr(self.clean, key) and self.unfixated == "zero":
                raise ValueError(
                    f"With `unfixated: zero`, a value that `clean.{key}` removes would count as 0 "
                    f"ms. Set `unfixated: drop`, or remove `clean.{key}`."
                )
        return self


class Region(Settings):
    """The definition of a target region.

    A region is either the words `from` one position `to` another, or the words that a `column`
    selects. With a `value`, the column selects the rows that have this value. Without one, the
    column must flag the words with 1 or hold the target's position. `offset` selects a word after
    or before those words. With `by_word`, each word stays a separate observation.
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
        """The columns of the data that the definition refers to."""
        ends = [end for end in (self.first, self.to) if end and not end.isdecimal()]
        return [self.column] if self.column else ends
