"""The logistic model's deviance, by Laplace's approximation.

At the random effects b that are most probable given the data, it is the binomial deviance, plus
b'(ΛΛ')⁻¹b, plus log|H|. H is that of cholesky.py, with the weights μ(1 − μ).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from analysis.errors import GazeError
from analysis.stats.mixed.cholesky import Factorisation, sum_over_levels
from analysis.stats.mixed.design import Design
from analysis.stats.mixed.inference import Estimates
from analysis.stats.mixed.products import RandomMatrix
from analysis.stats.mixed.search import FLAT, Minimum, Point, positive_inverse
from analysis.stats.mixed.units import Parameters

SETTLED = 1e-5  # In log odds. Newton's next step would be about the square of this.
MOST_STEPS = 100
MOST_HALVINGS = 30


@dataclass(frozen=True)
class Mode:
    """A guess at b. As b = ΛΛ' @ sums, its penalty is sums @ b, even where Λ is singular."""

    effects: np.ndarray
    sums: np.ndarray
    log_odds: np.ndarray

    def halfway_to(self, other: "Mode") -> "Mode":
        return Mode(
            effects=(self.effects + other.effects) / 2,
            sums=(self.sums + other.sums) / 2,
            log_odds=(self.log_odds + other.log_odds) / 2,
        )


class LogisticModel:
    """The search is over the covariance parameters and β together, as in lme4."""

    def __init__(self, design: Design) -> None:
        if not np.isin(design.y, [0, 1]).all():
            response = design.formula.response
            raise GazeError(f"For a logistic model, {response} must hold only 0 and 1.")
        self.y = design.y
        self.basis = design.basis
        self.z = RandomMatrix(design.units)
        self._expand_at(np.full(len(self.y), logit(self.y.mean())))
        self.parameters = Parameters(self.z.units, information=self.weights.sum())

        # β = root @ its part of x, which makes the criterion about as curved there as elsewhere.
        information = self._information(self.parameters.factors(self.parameters.start))
        self.root = np.linalg.inv(np.linalg.cholesky(information)).T
        beta = self.basis.T @ self.log_odds
        self.start = np.concatenate([self.parameters.start, np.linalg.solve(self.root, beta)])

    def at(self, x: np.ndarray) -> Point:
        of_covariance, of_beta = np.split(x, [len(self.parameters.start)])
        factors = self.parameters.factors(of_covariance)
        beta = self.root @ of_beta
        mode, factorisation = self._find_mode(self.basis @ beta, factors)

        # log|H| changes with the log odds, through the weights. The mode absorbs part of a change.
        direct = factorisation.leverages() * self.weights * (1 - 2 * self.chances)
        absorbed, net_sums = factorisation.solve(self.z.transposed_times(direct))
        net = direct - self.weights * self.z.times(absorbed)
        beta_gradient = self.basis.T @ (net - 2 * (self.y - expit(mode.log_odds)))
        outers = sum_over_levels(self.z, net_sums - mode.sums, mode.sums)
        parts = zip(factorisation.gradient(), outers, factors, strict=True)
        by_factor = [of_h + (outer + outer.T) @ factor for of_h, outer, factor in parts]
        gradient = [self.parameters.gradient(of_covariance, by_factor), self.root.T @ beta_gradient]

        # H was factorised just before the last step.
        log_determinant = factorisation.log_determinant + direct @ (mode.log_odds - self.log_odds)
        return Point(
            x=x,
            criterion=self._penalised_deviance(mode) + log_determinant,
            gradient=np.concatenate(gradient),
            factors=factors,
            beta=beta,
            effects=mode.effects,
        )

    def estimates(self, minimum: Minimum) -> Estimates:
        """The covariance allows for the unknown SDs. An SD of zero does not affect it."""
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
            is_finite=values.min() > 10 * FLAT,
        )

    def fitted(self, point: Point) -> np.ndarray:
        return expit(self.basis @ point.beta + self.z.times(point.effects))

    def _information(self, factors: list[np.ndarray]) -> np.ndarray:
        """X'V⁻¹X at the latest weights: the information on β if the SDs were known."""
        weighted = self.weights[:, None] * self.basis
        sums = self.z.transposed_times(weighted)
        effects, _ = Factorisation(self.z, self.products, factors).solve(sums)
        return self.basis.T @ weighted - sums.T @ effects

    def _find_mode(
        self, fixed: np.ndarray, factors: list[np.ndarray]
    ) -> tuple[Mode, Factorisation]:
        """Penalised, iteratively reweighted least squares, from where the last call ended."""
        mode, _ = self._newton_step(fixed, factors)
        for _ in range(MOST_STEPS):
            self._expand_at(mode.log_odds)
            step, factorisation = self._newton_step(fixed, factors)
            if np.abs(step.log_odds - mode.log_odds).max() < SETTLED:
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
