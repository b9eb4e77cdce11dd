"""One dictionary with its signal model, and what can be proved about them at a modest cost."""

from functools import cached_property
from math import comb, inf, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._exact.orbits import Orbit
from ksvdlib._exact.search import search_operations
from ksvdlib._limits import CHEAP_OPERATIONS, CHEAP_SIGNALS, CHEAP_SORTED_ATOMS, CHEAP_SUPPORTS
from ksvdlib._tolerances import ROUNDING, is_tight, snap_to_zero
from ksvdlib._validation import as_number, as_theory_arguments, padded, require_tight
from ksvdlib.distributions import CoefficientDistribution, Coefficients
from ksvdlib.geometry import coherence, frame_bounds, isometry_constant
from ksvdlib.theory import margins
from ksvdlib.theory.lemmas import DecayWeights, weights_of


class Margin(NamedTuple):
    """κ - ρ for unit c, or a lower bound on it, and the way it was found."""

    value: float
    exact: bool
    method: str


class Setting:
    """Validated arguments, with c and ρ divided by `scale` = ‖c‖.

    Where δ or κ is out of reach it is replaced by a bound on the side that keeps every radius
    and sample size valid. With a sampler alone, `bounded` is false and c is only known to lie in
    [0, 1].
    """

    def __init__(
        self, dictionary: ArrayLike, coefficients: Coefficients, sparsity: int, noise_bound: float
    ) -> None:
        self.phi, self.sparsity = as_theory_arguments(dictionary, sparsity)
        self.dimension, self.n_atoms = self.phi.shape
        law = coefficients if isinstance(coefficients, CoefficientDistribution) else None
        self.bounded = law is None or law.lower is not None
        self.least, self.greatest, self.scale = (
            margins.unit_bounds(coefficients, self.n_atoms)
            if law is None or self.bounded
            else (np.zeros(self.n_atoms), padded(np.ones(law.n_terms), self.n_atoms), 1.0)
        )
        self.fixed = bool(np.array_equal(self.least, self.greatest))
        squares = self.least**2 if law is None or self.fixed else law.mean_squares
        self.weights = (
            None if squares is None else weights_of(padded(squares, self.n_atoms), self.sparsity)
        )
        self.rho = as_number("noise_bound", noise_bound, 0) / self.scale
        self.A, self.B = frame_bounds(self.phi)
        self.R = sqrt(self.B) + self.rho
        self.frame_ratio = self.B / self.A if self.A else inf
        self.tight = is_tight(self.A, self.B)
        self.orthonormal = self.tight and self.dimension == self.n_atoms
        self.n_supports = comb(self.n_atoms, self.sparsity)
        self.delta_is_exact = (
            self.sparsity <= 2 or self.n_supports * self.sparsity**2 <= 40 * CHEAP_SUPPORTS
        )

    @cached_property
    def mu(self) -> float:
        return coherence(self.phi)

    @cached_property
    def delta(self) -> float:
        if self.delta_is_exact:
            return isometry_constant(self.phi, self.sparsity)
        return min((self.sparsity - 1) * self.mu, 1.0)

    @cached_property
    def margin(self) -> Margin:
        value, exact, method = self._noise_free_margin()
        return Margin(snap_to_zero(value - self.rho), exact, method)

    @property
    def has_margin(self) -> bool:
        """Whether κ - ρ > 0 is clear of rounding, which nearly dependent atoms amplify."""
        return self.margin.value > 0 and self.margin.value * sqrt(1 - self.delta) > ROUNDING

    @property
    def drop_constant(self) -> float:
        """C_S, which is minus infinity at δ = 1."""
        room = (self.n_atoms - 1) * (1 - self.delta)
        return 1 - self.B * (self.sparsity - 1) / room if room else -inf

    def require_margin(self) -> float:
        """Return κ - ρ, or refuse if it is not proved positive."""
        if not self.has_margin:
            value, exact, method = self.margin
            known = "is" if exact else "is only known to be at least"
            raise ValueError(
                "coefficients and noise_bound must satisfy condition (7), that the margin κ − ρ "
                f"is positive, but for unit c it {known} {value:.3g} ({method})"
            )
        return self.margin.value

    def require_theorem(self) -> float:
        """Return κ - ρ, or refuse unless the hypotheses of Theorem 3.4 hold."""
        require_tight("dictionary", self.A, self.B)
        return self.require_margin()

    def require_weights(self) -> DecayWeights:
        """Return γ², β and λ for unit c, or refuse if they are not known."""
        if self.weights is None:
            raise ValueError("coefficients must state mean_squares: λ is not known without them")
        return self.weights

    def _noise_free_margin(self) -> tuple[float, bool, str]:
        phi, sparsity = self.phi, self.sparsity
        if not self.bounded:
            return -inf, False, "a sampler alone gives no bound"
        corner = margins.least_favourable_corner(self.least, self.greatest, sparsity)
        if self.fixed and self._is_cheap(orbit := Orbit(corner, sparsity)):
            return margins.half_least_lead(phi, orbit.chunks(phi)), True, "by enumeration"
        if self.orthonormal:
            value = margins.orthonormal_formula(corner, sparsity)
            return value, self.fixed, "by the formula for orthonormal bases"
        if sparsity == 1 and self.n_atoms <= CHEAP_SORTED_ATOMS:
            value = margins.one_sparse_formula(phi, corner)
            return value, self.fixed and value > ROUNDING, "by the formula for S = 1"
        value = margins.coherence_bound(self.mu, self.B, corner, sparsity)
        if sparsity == 1:
            value = max(value, margins.one_sparse_bound(self.mu, corner))
        responses = margins.response_bound(self.mu, self.least, self.greatest, sparsity)
        if responses > value:
            return responses, False, "from the responses"
        return value, False, "from the coherence" if value > -inf else "no bound applies"

    def _is_cheap(self, orbit: Orbit) -> bool:
        return (
            orbit.size <= CHEAP_SIGNALS
            and search_operations(self.phi.shape, self.sparsity, orbit.size) <= CHEAP_OPERATIONS
        )
