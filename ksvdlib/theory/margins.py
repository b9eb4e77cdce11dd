r"""The margin :math:`\kappa` of condition (7), and Remark 3.2(a)'s formulas and bounds for it.

Each function gives the noise-free margin, at the scale of the coefficients as given. For a
distribution, a formula is evaluated with :math:`c_S` at its lower bound and every other term at
its upper bound. The result then bounds the almost-sure margin from below (Remark 3.3(a)).
"""

from collections.abc import Iterable
from math import hypot, inf, sqrt

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._exact.orbits import Orbit
from ksvdlib._exact.search import require_searchable, split_energies
from ksvdlib._limits import MAX_SORTED_ATOMS
from ksvdlib._tolerances import is_tight, snap_to_zero
from ksvdlib._types import Array, Indices, Seed
from ksvdlib._validation import (
    as_coefficients,
    as_integer,
    as_rng,
    as_theory_arguments,
    padded,
    require_moderate_scale,
)
from ksvdlib.distributions import CoefficientDistribution, Coefficients
from ksvdlib.geometry import coherence, frame_bounds
from ksvdlib.signals import draw_in_chunks

_USE_BOUNDS = "Use ksvdlib.certify, which falls back on the formulas and bounds of Remark 3.2(a)"


def margin(dictionary: ArrayLike, coefficients: ArrayLike, sparsity: int) -> float:
    r"""Return :math:`\kappa` exactly, by enumerating the signals :math:`y = \Phi c_{p,s}`.

    .. math:: 2\kappa = \min_{p,s} \Bigl( \|P_{I_p}(\Phi)y\|
              - \max_{I \ne I_p} \|P_I(\Phi)y\| \Bigr)

    Condition (7) is :math:`\kappa > 0`. A value within :math:`10^{-12}\|c\|` of zero is returned
    as zero, so that rounding cannot turn a tie into a gap.

    Parameters
    ----------
    dictionary : array_like, shape (d, K)
    coefficients : array_like, at most K entries
    sparsity : int, less than d

    Examples
    --------
    >>> margin(np.eye(3), [3, 2, 1], sparsity=1)
    0.5
    """
    phi, sparsity = as_theory_arguments(dictionary, sparsity)
    sequence = as_coefficients(coefficients, phi.shape[1])
    orbit = Orbit(sequence, sparsity)
    orbit.require_searchable(phi.shape, sparsity, _USE_BOUNDS)
    return snap_to_zero(half_least_lead(phi, orbit.chunks(phi)), hypot(*sequence))


def orthonormal_margin(dictionary: ArrayLike, coefficients: Coefficients, sparsity: int) -> float:
    r"""Return the exact margin of an orthonormal basis.

    .. math:: 2\kappa = \gamma - \sqrt{\gamma^2 - c_S^2 + c_{S+1}^2}
    """
    phi, sparsity = as_theory_arguments(dictionary, sparsity)
    if len(phi) != phi.shape[1] or not is_tight(*frame_bounds(phi)):
        raise ValueError(
            f"dictionary must be an orthonormal basis, but its coherence is {coherence(phi):.3g}"
        )
    sequence, scale = _least_favourable(coefficients, len(phi), sparsity)
    return scale * snap_to_zero(orthonormal_formula(sequence, sparsity))


def one_sparse_margin(dictionary: ArrayLike, coefficients: Coefficients) -> float:
    r"""Return the margin at :math:`S = 1`: exact if it is positive, and otherwise a lower bound.

    .. math:: 2\kappa = \min_{i \ne j,\ \tau = \pm1} \Bigl( c_1(1 - \tau\Gamma_{ij})
              - \sum_{n \ge 2} c_n t_n \Bigr)

    Here :math:`\Gamma = \Phi^\top\Phi`, and :math:`t_2 \ge t_3 \ge \dots` are the values
    :math:`|\Gamma_{ik} - \tau\Gamma_{jk}|` for :math:`k \ne i`. It takes :math:`O(K^3\log K)`
    operations, and more than 2,048 atoms are refused.
    """
    phi, _ = as_theory_arguments(dictionary, 1)
    why = "for more, use ksvdlib.one_sparse_margin_bound"
    as_integer("the number of atoms in dictionary", phi.shape[1], 2, MAX_SORTED_ATOMS, why)
    sequence, scale = _least_favourable(coefficients, phi.shape[1], 1)
    return scale * snap_to_zero(one_sparse_formula(phi, sequence))


def one_sparse_margin_bound(dictionary: ArrayLike, coefficients: Coefficients) -> float:
    r"""Return a lower bound on the margin at :math:`S = 1`, from the coherence alone.

    .. math:: 2\kappa \ge \min_{k \ge 2} \bigl( (c_1 - c_k)(1 - \mu)
              - 2\mu(\|c\|_1 - c_1 - c_k) \bigr)
    """
    phi, _ = as_theory_arguments(dictionary, 1)
    sequence, scale = _least_favourable(coefficients, phi.shape[1], 1)
    return scale * snap_to_zero(one_sparse_bound(coherence(phi), sequence))


def coherence_margin_bound(
    dictionary: ArrayLike, coefficients: Coefficients, sparsity: int
) -> float:
    r"""Return a lower bound on the margin at any sparsity, or ``-inf`` where it does not apply.

    For unit c, put :math:`h = c_S\sqrt{1 - (2S-1)\mu}`, and let w be the lesser of the
    :math:`\ell^1` norm of :math:`(c_{S+1}, \dots, c_K)` and :math:`\sqrt B` times its
    :math:`\ell^2` norm. If :math:`(2S-1)\mu < 1` and :math:`h > 2w`, then

    .. math:: 2\kappa \ge h(h - 2w)/(2\sqrt B).
    """
    phi, sparsity = as_theory_arguments(dictionary, sparsity)
    sequence, scale = _least_favourable(coefficients, phi.shape[1], sparsity)
    bound = coherence_bound(coherence(phi), frame_bounds(phi)[1], sequence, sparsity)
    return scale * snap_to_zero(bound)


def response_margin_bound(
    dictionary: ArrayLike, coefficients: Coefficients, sparsity: int
) -> float:
    r"""Return Proposition 6B's lower bound on the margin, or ``-inf`` unless :math:`(S-1)\mu < 1`.

    It bounds each atom's response, and is exact for an orthonormal basis.
    """
    phi, sparsity = as_theory_arguments(dictionary, sparsity)
    lower, upper, scale = unit_bounds(coefficients, phi.shape[1])
    return scale * snap_to_zero(response_bound(coherence(phi), lower, upper, sparsity))


def sampled_margin_bound(
    dictionary: ArrayLike,
    coefficients: Coefficients,
    sparsity: int,
    n_signals: int,
    *,
    rng: Seed = None,
) -> float:
    """Return half the least lead over random signals, which is an *upper* bound on the margin.

    It can refute condition (7) and can never certify it. A distribution needs only its sampler.
    """
    phi, sparsity = as_theory_arguments(dictionary, sparsity)
    n_signals = as_integer("n_signals", n_signals)
    require_searchable(phi.shape, sparsity, n_signals, _USE_BOUNDS)
    random = isinstance(coefficients, CoefficientDistribution)
    scale = 1.0 if random else _least_favourable(coefficients, phi.shape[1], sparsity)[1]
    require_moderate_scale("coefficients", scale)
    draws = draw_in_chunks(phi.shape[1], coefficients, n_signals, as_rng(rng))
    chunks = ((phi @ vectors, np.sort(places[:, :sparsity])) for _, vectors, places in draws)
    return snap_to_zero(half_least_lead(phi, chunks), scale)


def unit_bounds(coefficients: Coefficients, n_atoms: int) -> tuple[Array, Array, float]:
    """Return almost-sure bounds on c/‖c‖, which coincide for a fixed sequence, and ‖c‖."""
    if not isinstance(coefficients, CoefficientDistribution):
        sequence = as_coefficients(coefficients, n_atoms)
        scale = hypot(*sequence)
        return sequence / scale, sequence / scale, scale
    if coefficients.lower is None or coefficients.upper is None:
        raise ValueError("coefficients must state lower and upper: a sampler alone proves nothing")
    return padded(coefficients.lower, n_atoms), padded(coefficients.upper, n_atoms), 1.0


def _least_favourable(
    coefficients: Coefficients, n_atoms: int, sparsity: int
) -> tuple[Array, float]:
    lower, upper, scale = unit_bounds(coefficients, n_atoms)
    return least_favourable_corner(lower, upper, sparsity), scale


def least_favourable_corner(lower: Array, upper: Array, sparsity: int) -> Array:
    """Return the corner of the bounds where the formulas are least. κ itself need not be."""
    return np.where(np.arange(len(upper)) == sparsity - 1, lower, upper)


def half_least_lead(phi: Array, chunks: Iterable[tuple[Array, Indices]]) -> float:
    energies = (split_energies(phi, *chunk) for chunk in chunks)
    return min(float((np.sqrt(own) - np.sqrt(rival)).min()) for own, rival in energies) / 2


def orthonormal_formula(sequence: Array, sparsity: int) -> float:
    shared = sequence[: sparsity - 1]
    return (hypot(*shared, sequence[sparsity - 1]) - hypot(*shared, sequence[sparsity])) / 2


def one_sparse_formula(phi: Array, sequence: Array) -> float:
    gram, least = phi.T @ phi, inf
    rising_tail = np.append(0, sequence[:0:-1])
    overlaps = np.sort(abs(gram))[:, :-1] @ np.sort(sequence[1:])
    for i, row in enumerate(gram[:-1]):  # Swapping i and j changes nothing, so take j > i.
        for sign in (1, -1):
            # By the triangle inequality no pair falls below its floor, so most need no sorting.
            floors = (sequence[0] - sequence[1:].max()) * (1 - sign * row) - overlaps[i] - overlaps
            spreads = abs(row - sign * gram[i + 1 :][floors[i + 1 :] < least])
            leads = sequence[0] * spreads[:, i]
            spreads[:, i] = 0  # This sorts first and meets the zero in rising_tail.
            spreads.sort()
            least = float((leads - spreads @ rising_tail).min(initial=least))
    return least / 2


def one_sparse_bound(mu: float, sequence: Array) -> float:
    head, tail = sequence[0], sequence[1:]
    return float(((head - tail) * (1 - mu) - 2 * mu * (tail.sum() - tail)).min()) / 2


def coherence_bound(mu: float, upper_frame_bound: float, sequence: Array, sparsity: int) -> float:
    root_b, tail = sqrt(upper_frame_bound), sequence[sparsity:]
    lead = float(sequence[sparsity - 1]) * sqrt(max(1 - (2 * sparsity - 1) * mu, 0))
    rest = min(float(tail.sum()), root_b * hypot(*tail))
    return lead * (lead - 2 * rest) / (4 * root_b) if lead > 2 * rest else -inf


def response_bound(mu: float, lower: Array, upper: Array, sparsity: int) -> float:
    if (slack := (sparsity - 1) * mu) >= 1:
        return -inf
    leak = mu * (upper.sum() - upper)
    own = np.maximum(lower - leak, 0)[:sparsity]
    rival = np.delete((upper + leak)[: sparsity + 1], sparsity - 1)
    return (hypot(*own) / sqrt(1 + slack) - hypot(*rival) / sqrt(1 - slack)) / 2
