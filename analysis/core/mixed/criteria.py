"""Compute the criteria that a fit minimises, and their gradients.

A linear model uses the REML or ML criterion, with β and σ profiled out (Bates et al., 2015).

A logistic model uses the Laplace approximation of the deviance. This is the binomial deviance plus
b'(ΛΛ')⁻¹b plus log|H|, evaluated at the most probable random effects b. H is the matrix in
cholesky.py, with the weights μ(1 − μ).

A rough evaluation is for `descend` in search.py. It can also give an approximate curvature.
"""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from scipy.special import expit, log_expit, logit

from analysis.core.errors import GazeError
from analysis.core.mixed.cholesky import Factorisation, sum_over_levels
from analysis.core.mixed.curvature import average_information
from analysis.core.mixed.design import Design
from analysis.core.mixed.inference import Estimates
from analysis.core.mixed.products import RandomMatrix
from analysis.core.mixed.search import FLAT, Evaluation, Minimum, positive_inverse
from analysis.core.mixed.units import Parameters

# Newton's method stops when no log odds change by this much. The next step would be about the
# square of this value.
SETTLED = 1e-5
ROUGHLY_SETTLED = 1e-2
MOST_STEPS = 100
MOST_HALVINGS = 30

Method = Literal["reml", "ml", "logistic"]


class LinearModel:
    """The REML or ML criterion of a linear mixed model.

    The cross-products are computed once, so the cost of an evaluation does not depend on the number
    of rows.
    """

    def __init__(self, design: Design, reml: bool, weights: np.ndarray | None = None) -> None:
        """If `weights` are given, the residual variance of a row is σ² divided by its weight."""
        rows, fixed = design.basis.shape
        weights = np.ones(rows) if weights is None else weights
        self.design = design
        self.reml = reml
        self.residual_df = rows - fixed if reml else rows
        self.z = RandomMatrix(design.units)
        self.parameters = Parameters(self.z.units, information=weights.sum())
        self.start = self.parameters.start

        self.weights = weights
        self.z_z = self.z.cross_products(weights)
        # Unlike the likelihood, the REML criterion depends on the scale of X's columns.
        self.log_scale = 2 * np.linalg.slogdet(design.kept).logabsdet
        self._at_start: Factorisation | None = None
        self._set_response(design.y)

    def with_response(self, y: np.ndarray) -> Self:
        """Return the criterion for another response, without computing Z'Z again."""
        model = copy(self)
        model._set_response(y)
        return model

    def start_at(self, factors: Mapping[str, np.ndarray], beta: np.ndarray) -> None:
        """Move `start` to these matrices L. The criterion has no parameters for β."""
        self.start = self.parameters.of(factors)
        # The searches for all responses share their first factorisation.
        self._at_start = Factorisation(self.z, self.z_z, self.parameters.factors(self.start))

    def _set_response(self, y: np.ndarray) -> None:
        # Subtract the least-squares fit first, so that a large mean does not reduce precision.
        basis = self.design.basis
        y = y - self.design.offset
        self.least_squares = basis.T @ y
        rest = y - basis @ self.least_squares
        if np.linalg.norm(rest) < 1e-10 * np.linalg.norm(y):
            raise GazeError(f"The fixed effects give {self.design.formula.response} exactly.")
        xy = np.column_stack([basis, rest])
        weighted = self.weights[:, None] * xy
        self.xy_xy = xy.T @ weighted
        self.z_xy = self.z.transposed_times(weighted)

    def at(self, x: np.ndarray, is_rough: bool = False) -> Evaluation:
        """Evaluate the criterion, its gradient and the estimates at the parameters `x`.

        Let V = ZΛΛ'Z' + I, and let r² be the residual sum of squares weighted by V⁻¹. Apart from a
        constant, the criterion is log|V| + df log r². REML adds log|X'V⁻¹X|.
        """
        factors = self.parameters.factors(x)
        known = self._at_start if x is self.start else None
        factorisation = known or Factorisation(self.z, self.z_z, factors)
        effects, z_v_xy = factorisation.solve(self.z_xy)
        # This is the Cholesky factor of [X y]'V⁻¹[X y].
        root = np.linalg.cholesky(self.xy_xy - self.z_xy.T @ effects)
        r = root[-1, -1]
        sigma = r / np.sqrt(self.residual_df)
        # The last column is (−β, 1) / r. The other columns are a square root of (X'V⁻¹X)⁻¹.
        inverse_root = np.linalg.inv(root).T
        to_residual = r * inverse_root[:, -1]

        criterion = factorisation.log_determinant
        criterion += self.residual_df * (1 + np.log(2 * np.pi * sigma**2))
        directions = to_residual[:, None] / sigma
        if self.reml:
            criterion += 2 * np.log(np.diagonal(root)[:-1]).sum() + self.log_scale
            directions = np.column_stack([inverse_root[:, :-1], directions])

        # The gradient with respect to LL' is the sum over levels of Z'PZ − (Z'Py)(Z'Py)' / σ².
        # In Z'PZ, the projection P is V⁻¹ under ML, and V⁻¹ minus a term for X under REML.
        # `sums` holds the columns for that term, followed by Z'Py / σ.
        sums = z_v_xy @ directions
        outers = sum_over_levels(self.z.units, sums, sums)
        parts = [factorisation.gradient, outers, factors]
        gradient = [of_v - 2 * outer @ factor for of_v, outer, factor in zip(*parts, strict=True)]

        def curvature() -> np.ndarray:
            own, moves = average_information(factorisation, self.parameters, x, sums[:, -1], outers)
            of_beta_and_sigma = moves.T @ sums
            of_beta_and_sigma[:, -1] /= np.sqrt(self.residual_df)
            return own - of_beta_and_sigma @ of_beta_and_sigma.T

        return Evaluation(
            x=x,
            criterion=criterion,
            gradient=self.parameters.gradient(x, gradient),
            factors=factors,
            beta=self.least_squares - to_residual[:-1],
            effects=effects @ to_residual,
            sigma=sigma,
            covariance=sigma**2 * inverse_root[:-1, :-1] @ inverse_root[:-1, :-1].T,
            rough_curvature=curvature if is_rough else None,
        )

    def estimates(self, minimum: Minimum) -> Estimates:
        """Return β, its covariance and the inputs to Satterthwaite's method at the minimum."""
        return Estimates(
            beta=minimum.point.beta,
            covariance=minimum.point.covariance,
            covariance_slopes=minimum.slopes_of(lambda point: point.covariance),
            parameter_covariance=2 * minimum.inverse_curvature(),
            residual_df=self.residual_df,
        )

    def fitted(self, point: Evaluation) -> np.ndarray:
        """Return the fitted value of each row, including the random effects."""
        return self.design.offset + self.design.basis @ point.beta + self.z.times(point.effects)


@dataclass(frozen=True)
class Mode:
    """The current estimate of the random effects b, during the search for their mode.

    Because b = ΛΛ' @ sums, the penalty on b equals sums @ b, even if Λ is singular.
    """

    effects: np.ndarray
    sums: np.ndarray
    log_odds: np.ndarray

    def halfway_to(self, other: "Mode") -> "Mode":
        """Return the estimate that lies midway between this estimate and the `other`."""
        return Mode(
            effects=(self.effects + other.effects) / 2,
            sums=(self.sums + other.sums) / 2,
            log_odds=(self.log_odds + other.log_odds) / 2,
        )


class LogisticModel:
    """The Laplace deviance of a logistic mixed model.

    As in lme4, the search is over the covariance parameters and β together.
    """

    def __init__(self, design: Design) -> None:
        if not np.isin(design.y, [0, 1]).all():
            response = design.formula.response
            raise GazeError(f"For a logistic model, {response} must hold only 0 and 1.")
        self.design = design
        self.y = design.y
        self.basis = design.basis
        self.z = RandomMatrix(design.units)
        self._expand_at(np.full(len(self.y), logit(self.y.mean())))
        self.parameters = Parameters(self.z.units, information=self.weights.sum())

        # β is `root` times the last part of x. With this scaling, the criterion has about the same
        # curvature in that part of x as in the covariance parameters.
        factors = self.parameters.factors(self.parameters.start)
        information, _ = self._information(Factorisation(self.z, self.products, factors))
        self.root = np.linalg.inv(np.linalg.cholesky(information)).T
        beta = self.basis.T @ (self.log_odds - design.offset)
        self.start = np.concatenate([self.parameters.start, np.linalg.solve(self.root, beta)])

    def with_response(self, y: np.ndarray) -> Self:
        """Return the criterion for another response of 0 and 1."""
        if np.ptp(y) == 0:
            raise GazeError(f"{self.design.formula.response} has only one value.")
        model = copy(self)
        model.y = y
        return model

    def start_at(self, factors: Mapping[str, np.ndarray], beta: np.ndarray) -> None:
        """Move `start` to these matrices L and this β."""
        self.start = np.concatenate([self.parameters.of(factors), np.linalg.solve(self.root, beta)])

    def at(self, x: np.ndarray, is_rough: bool = False) -> Evaluation:
        """Evaluate the criterion, its gradient and the estimates at the parameters `x`."""
        of_covariance, of_beta = np.split(x, [len(self.parameters.start)])
        factors = self.parameters.factors(of_covariance)
        beta = self.root @ of_beta
        fixed = self.design.offset + self.basis @ beta
        settled = ROUGHLY_SETTLED if is_rough else SETTLED
        mode, factorisation = self._find_mode(fixed, factors, settled)

        # log|H| depends on the log odds through the weights. When the log odds change, the mode of
        # the random effects moves too, and cancels part of the change.
        direct = factorisation.leverages() * self.weights * (1 - 2 * self.chances)
        absorbed, net_sums = factorisation.solve(self.z.transposed_times(direct))
        net = direct - self.weights * self.z.times(absorbed)
        beta_gradient = self.basis.T @ (net - 2 * (self.y - expit(mode.log_odds)))
        halves = sum_over_levels(self.z.units, mode.sums - net_sums, mode.sums)
        outers = [(half + half.T) / 2 for half in halves]
        parts = zip(factorisation.gradient, outers, factors, strict=True)
        by_factor = [of_h - 2 * outer @ factor for of_h, outer, factor in parts]
        gradient = [self.parameters.gradient(of_covariance, by_factor), self.root.T @ beta_gradient]

        # H was factorised before the last Newton step, so correct log|H| for that step.
        log_determinant = factorisation.log_determinant + direct @ (mode.log_odds - self.log_odds)
        point = Evaluation(
            x=x,
            criterion=self._penalised_deviance(mode) + log_determinant,
            gradient=np.concatenate(gradient),
            factors=factors,
            beta=beta,
            effects=mode.effects,
        )
        if not is_rough:
            return point
        information, z_v_x = self._information(factorisation)

        def curvature() -> np.ndarray:
            own, moves = average_information(
                factorisation, self.parameters, of_covariance, mode.sums, outers
            )
            across = moves.T @ z_v_x @ self.root
            return np.block([[own, across], [across.T, 2 * self.root.T @ information @ self.root]])

        return replace(point, covariance=np.linalg.inv(information), rough_curvature=curvature)

    def estimates(self, minimum: Minimum) -> Estimates:
        """Return β and its covariance at the minimum.

        The covariance allows for the uncertainty of the SDs. An SD of zero adds no uncertainty.
        """
        count = len(self.parameters.start)
        across = minimum.curvature[count:, :count]
        lost = across @ positive_inverse(minimum.curvature[:count, :count]) @ across.T
        curvature = minimum.curvature[count:, count:] - lost
        values, vectors = np.linalg.eigh(curvature)
        root = self.root @ vectors / np.sqrt(np.maximum(values, FLAT**2) / 2)
        return Estimates(
            beta=minimum.point.beta,
            covariance=root @ root.T,
            covariance_slopes=np.empty((0, len(root), len(root))),
            parameter_covariance=np.empty((0, 0)),
            residual_df=np.inf,
            is_finite=values.min(initial=np.inf) > 10 * FLAT,
        )

    def fitted(self, point: Evaluation) -> np.ndarray:
        """Return the fitted probability of each row, including the random effects."""
        return expit(self.design.offset + self.basis @ point.beta + self.z.times(point.effects))

    def _information(self, factorisation: Factorisation) -> tuple[np.ndarray, np.ndarray]:
        """Return X'V⁻¹X, the information on β given the SDs, and Z'V⁻¹X, at the latest weights."""
        weighted = self.weights[:, None] * self.basis
        sums = self.z.transposed_times(weighted)
        effects, z_v_x = factorisation.solve(sums)
        return self.basis.T @ weighted - sums.T @ effects, z_v_x

    def _find_mode(
        self, fixed: np.ndarray, factors: list[np.ndarray], settled: float
    ) -> tuple[Mode, Factorisation]:
        """Find the most probable random effects, by penalised iteratively reweighted least squares.

        The search starts from the log odds at which the previous call ended.
        """
        mode, _ = self._newton_step(fixed, factors)
        for _ in range(MOST_STEPS):
            self._expand_at(mode.log_odds)
            step, factorisation = self._newton_step(fixed, factors)
            if np.abs(step.log_odds - mode.log_odds).max() < settled:
                return step, factorisation
            before = self._penalised_deviance(mode)
            for _ in range(MOST_HALVINGS):
                if self._penalised_deviance(step) <= before * (1 + 1e-12):
                    break
                step = mode.halfway_to(step)
            mode = step
        raise np.linalg.LinAlgError("The random effects did not settle.")

    def _expand_at(self, log_odds: np.ndarray) -> None:
        self.log_odds = log_odds
        self.chances = expit(log_odds)
        self.weights = self.chances * (1 - self.chances)
        self.products = self.z.cross_products(self.weights)

    def _newton_step(
        self, fixed: np.ndarray, factors: list[np.ndarray]
    ) -> tuple[Mode, Factorisation]:
        factorisation = Factorisation(self.z, self.products, factors)
        working = self.weights * (self.log_odds - fixed) + self.y - self.chances
        effects, sums = factorisation.solve(self.z.transposed_times(working))
        return Mode(effects, sums, fixed + self.z.times(effects)), factorisation

    def _penalised_deviance(self, mode: Mode) -> float:
        return -2 * log_expit((2 * self.y - 1) * mode.log_odds).sum() + mode.sums @ mode.effects


Criterion = LinearModel | LogisticModel


def criterion_of(design: Design, method: Method) -> Criterion:
    """Return the criterion that the method minimises."""
    if method == "logistic":
        return LogisticModel(design)
    return LinearModel(design, reml=method == "reml")
