"""The linear model's criterion, by REML or ML, with β and σ profiled out (Bates et al., 2015)."""

import numpy as np

from analysis.errors import GazeError
from analysis.stats.mixed.cholesky import Factorisation, sum_over_levels
from analysis.stats.mixed.design import Design
from analysis.stats.mixed.inference import Estimates
from analysis.stats.mixed.products import RandomMatrix
from analysis.stats.mixed.search import Minimum, Point
from analysis.stats.mixed.units import Parameters


class LinearModel:
    """All cross-products are taken once. After that the number of rows does not matter."""

    def __init__(self, design: Design, reml: bool, weights: np.ndarray | None = None) -> None:
        """A row's residual variance is σ² over its weight."""
        rows, fixed = design.basis.shape
        weights = np.ones(rows) if weights is None else weights
        self.design = design
        self.reml = reml
        self.residual_df = rows - fixed if reml else rows
        self.z = RandomMatrix(design.units)
        self.parameters = Parameters(self.z.units, information=weights.sum())
        self.start = self.parameters.start

        # Taking out the least-squares fit first keeps a large mean from costing digits.
        self.least_squares = design.basis.T @ design.y
        y = design.y - design.basis @ self.least_squares
        if np.linalg.norm(y) < 1e-10 * np.linalg.norm(design.y):
            raise GazeError(f"The fixed effects give {design.formula.response} exactly.")
        xy = np.column_stack([design.basis, y])
        weighted = weights[:, None] * xy
        self.xy_xy = xy.T @ weighted
        self.z_xy = self.z.transposed_times(weighted)
        self.z_z = self.z.cross_products(weights)
        # Unlike the likelihood, the REML criterion depends on the scale of X's columns.
        self.log_scale = 2 * np.linalg.slogdet(design.kept).logabsdet

    def at(self, x: np.ndarray) -> Point:
        """With V = ZΛΛ'Z' + I, the criterion is log|V| + df log r², and log|X'V⁻¹X| for REML."""
        factors = self.parameters.factors(x)
        factorisation = Factorisation(self.z, self.z_z, factors)
        effects, z_v_xy = factorisation.solve(self.z_xy)
        root = np.linalg.cholesky(self.xy_xy - self.z_xy.T @ effects)  # Of [X y]'V⁻¹[X y].
        r = root[-1, -1]
        sigma = r / np.sqrt(self.residual_df)
        # The last column is (−β, 1) / r. The others are a root of (X'V⁻¹X)⁻¹.
        inverse_root = np.linalg.inv(root).T
        to_residual = r * inverse_root[:, -1]

        criterion = factorisation.log_determinant
        criterion += self.residual_df * (1 + np.log(2 * np.pi * sigma**2))
        directions = to_residual[:, None] / sigma
        if self.reml:
            criterion += 2 * np.log(np.diagonal(root)[:-1]).sum() + self.log_scale
            directions = np.column_stack([inverse_root[:, :-1], directions])

        # In LL', the gradient is the sum over levels of Z'PZ − (Z'Py)(Z'Py)' / σ². The projection P
        # is V⁻¹, less a part for X under REML. `sums` has that part, and Z'Py / σ.
        sums = z_v_xy @ directions
        parts = [factorisation.gradient(), sum_over_levels(self.z, sums, sums), factors]
        gradient = [of_v - 2 * outer @ factor for of_v, outer, factor in zip(*parts, strict=True)]
        return Point(
            x=x,
            criterion=criterion,
            gradient=self.parameters.gradient(x, gradient),
            factors=factors,
            beta=self.least_squares - to_residual[:-1],
            effects=effects @ to_residual,
            sigma=sigma,
            covariance=sigma**2 * inverse_root[:-1, :-1] @ inverse_root[:-1, :-1].T,
        )

    def estimates(self, minimum: Minimum) -> Estimates:
        return Estimates(
            beta=minimum.point.beta,
            covariance=minimum.point.covariance,
            covariance_slopes=minimum.slopes_of(lambda point: point.covariance),
            parameter_covariance=2 * minimum.inverse_curvature(),
            residual_df=self.residual_df,
        )

    def fitted(self, point: Point) -> np.ndarray:
        return self.design.basis @ point.beta + self.z.times(point.effects)
