"""The bundled corpora. A new one is a module with a loader, and an entry here.

Its files are the rows of data/sources.csv under its `folder`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.datasets import mcfix, meco, sbsat, simulation, ucl
from analysis.recordings import Recordings


@dataclass(frozen=True)
class Corpus:
    """`load` takes no arguments, unless the corpus is `simulated` from a `seed` and `readers`."""

    load: Callable[..., Recordings]
    folder: str = ""
    simulated: bool = False


CORPORA = {
    "mcfix": Corpus(mcfix.load_release, folder="mcfix"),
    "mcfix-features": Corpus(mcfix.load_features, folder="mcfix"),
    "meco": Corpus(meco.load, folder="meco"),
    "ucl": Corpus(ucl.load, folder="ucl"),
    "sbsat": Corpus(sbsat.load, folder="sbsat"),
    "simulation": Corpus(simulation.load, simulated=True),
}
