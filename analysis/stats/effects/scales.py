"""The scales on which a response is modelled, and the way back from each to its own unit."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from analysis.reading.responses import Response

Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Scale:
    """`back` undoes the link, and `slope` is its derivative. `unit` names the effects' columns."""

    name: str
    response: str = "y"
    back: Function = np.positive
    slope: Function = np.ones_like
    unit: str = ""

    @property
    def is_logistic(self) -> bool:
        return self.name == "log odds"

    @property
    def is_logged(self) -> bool:
        return self.name.startswith("log")


def _percentage(log_odds: np.ndarray) -> np.ndarray:
    return 100 * expit(log_odds)


def _percentage_slope(log_odds: np.ndarray) -> np.ndarray:
    return 100 * expit(log_odds) * expit(-log_odds)


SCALES = {
    scale.name: scale
    for scale in [
        Scale("log ms", "log(y)", np.exp, np.exp, "ms"),
        Scale("ms", unit="ms"),
        Scale("log odds", "y", _percentage, _percentage_slope, "points"),
        Scale("log count", "log(y)", np.exp, np.exp),
        Scale("count"),
        Scale("number"),
    ]
}


def scale_of(response: Response, transform: str) -> str:
    """Only what cannot be zero is logged."""
    if response.kind == "binary":
        return "log odds"
    raw = "ms" if response.kind == "duration" else response.kind
    return f"log {raw}" if transform == "log" and response.is_positive else raw
