"""Fit mixed models with crossed random effects. Read the files in this order:

    design.py      builds y, X and Z from a data frame and a formula
    units.py       holds each unit's random effects, and the parameters of their covariance
    products.py    computes the cross-products Z'WZ, in blocks
    cholesky.py    factorises the cross-products, and gives solutions and the log determinant
    criteria.py    computes the REML, ML and logistic criteria
    curvature.py   approximates a criterion's second derivatives
    search.py      finds the minimum of a criterion, and the curvature at that minimum
    inference.py   tests sums of coefficients, with Satterthwaite's t and F
    estimation.py  goes from a criterion to its estimates
    fit.py         defines `fit_mixed` and the fitted model that it returns

means.py, predictions.py, population.py and bootstrap.py hold the other methods of a fitted model.

A unit is a grouping factor, such as reader or item. The model is Xβ + Zb, where the random effects
b are normal with covariance σ²ΛΛ'. Λ is block-diagonal. Each unit has one small lower-triangular
matrix L, called its factor, which is repeated in Λ for each level of the unit.
"""
