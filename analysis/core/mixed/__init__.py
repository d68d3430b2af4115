"""Mixed models with crossed random effects. Read the files in this order:

    design.py      builds y, X and Z from a frame and a formula
    units.py       holds each unit's random effects, and the parameters of their covariance
    products.py    computes the cross-products Z'WZ, in blocks
    cholesky.py    factorises those products, and gives solutions, the determinant and its gradient
    criteria.py    computes the REML, ML and logistic criteria
    search.py      finds a criterion's minimum, and the curvature there
    inference.py   tests coefficients and marginal means, with Satterthwaite's t and F
    fit.py         has `fit_mixed` and the fit that it returns

The model is Xβ + Zb, where b is normal with the covariance σ²ΛΛ'. Λ is block-diagonal. Each unit,
such as the reader, has one small lower-triangular factor L, which repeats for each of its levels.
"""
