"""Mixed models with crossed random effects. Read the files in this order:

    coding.py      the terms of analysis/formula.py -> columns
    design.py      a frame and a formula -> y, X and Z
    units.py       each unit's random effects, and the parameters of their covariance
    nesting.py     nested units, joined where that saves work
    products.py    the cross-products Z'WZ, in blocks
    cholesky.py    their factorisation: solutions, the determinant and its gradient
    gaussian.py    the REML and ML criteria
    laplace.py     the logistic criterion
    search.py      a criterion's minimum, and the curvature there
    inference.py   Satterthwaite's t and F
    means.py       the weights that give marginal means
    result.py      what a fit can be asked
    fit.py         `fit_mixed`

The model is Xβ + Zb, where b is normal with the covariance σ²ΛΛ'. Λ is block-diagonal: each unit,
such as the reader, has one small lower-triangular factor L, which repeats for each of its levels.
"""

from analysis.formula import quoted
from analysis.stats.mixed.fit import fit_mixed
from analysis.stats.mixed.result import Method, MixedFit

__all__ = ["Method", "MixedFit", "fit_mixed", "quoted"]
