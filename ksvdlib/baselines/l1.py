"""The ℓ¹ criterion (73) and a local minimiser, within the limits of :func:`basis_pursuit`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._tolerances import ZERO_CODE
from ksvdlib._types import Array, Seed, Sparse
from ksvdlib._validation import as_init, as_integer, as_matrix, as_number, as_rng, transpose_hint
from ksvdlib.baselines._l1_step import best_step
from ksvdlib.baselines._linear_programs import require_solvable, singular_triplets
from ksvdlib.baselines.basis_pursuit import basis_pursuit, least_l1_codes, require_in_span
from ksvdlib.dictionaries import normalize_atoms


@dataclass(frozen=True, eq=False, repr=False)
class L1Result:
    """Where the descent on the ℓ¹ criterion ended.

    Attributes
    ----------
    dictionary : ndarray, shape (d, K)
        The atoms Ψ, of unit norm.
    codes : scipy.sparse.csc_array, shape (K, N)
        The coefficients X of basis pursuit, with ΨX = Y.
    values : ndarray, shape (n_iter,)
        ‖X‖₁ at the end of each iteration. It never rises.
    stop_reason : {"converged", "max_iter"}
    """

    dictionary: Array
    codes: Sparse
    values: Array
    stop_reason: Literal["converged", "max_iter"]

    @property
    def n_iter(self) -> int:
        """The number of iterations, with those whose step was rejected."""
        return len(self.values)

    def __repr__(self) -> str:
        return (
            f"<L1Result: {self.dictionary.shape[0]} × {self.dictionary.shape[1]} dictionary, "
            f"n_iter={self.n_iter}, value={self.values[-1]:.6g}, stop_reason={self.stop_reason!r}>"
        )


def l1_criterion(dictionary: ArrayLike, signals: ArrayLike) -> float:
    """Return the least ‖X‖₁ with ΨX = Y, which equation (73) minimises over Ψ.

    It is a sum over the signals, not a mean. The arguments are those of :func:`basis_pursuit`.

    Examples
    --------
    >>> round(l1_criterion([[1, 0, 0.6], [0, 1, 0.8]], [4, 4]), 10)
    6.0
    """
    return float(abs(basis_pursuit(dictionary, signals)).sum())


def l1_dictionary(
    signals: ArrayLike,
    n_atoms: int,
    *,
    init: ArrayLike | None = None,
    max_iter: int = 200,
    tol: float = 1e-8,
    rng: Seed = None,
) -> L1Result:
    """Descend to a local minimum of the ℓ¹ criterion (73), by sequential linear programs.

    An iteration linearises ΨX = Y and finds the best step within a trust region, by a linear
    program of about K²N entries. It takes the step if the criterion falls, and resizes the region.

    Parameters
    ----------
    signals : array_like, shape (d, N)
    n_atoms : int
    init : array_like, shape (d, K), optional
        The atoms to start from, whose span must hold the signals. By default they are random.
    max_iter : int, optional
    tol : float, optional
        Stop once the best step promises to lower the criterion by no more than this fraction.
    rng : int or numpy.random.Generator, optional
        The seed for the random start. Nothing else is random.

    Examples
    --------
    >>> signals = [[2, -1, 0, 0], [0, 0, 3, 1]]
    >>> fit = l1_dictionary(signals, n_atoms=2, init=[[0.8, -0.6], [0.6, 0.8]])
    >>> abs(fit.dictionary).round(8), fit.stop_reason
    (array([[1., 0.],
           [0., 1.]]), 'converged')
    """
    from scipy.sparse import csc_array

    signals, n_atoms = as_matrix("signals", signals), as_integer("n_atoms", n_atoms)
    max_iter, tol = as_integer("max_iter", max_iter), as_number("tol", tol, 0, 1)
    subject = f"n_atoms={n_atoms} with {signals.shape[1]:,} signals"
    entries = n_atoms**2 * max(signals.shape[1], n_atoms)
    require_solvable(subject, entries, 1, "Use fewer signals, or ksvdlib.ksvd")
    scale = abs(signals).max() or 1.0
    signals = signals / scale
    psi = _start(signals, n_atoms, init, as_rng(rng))

    codes, rank = _dense_codes(psi, signals), _rank(psi)
    values, radius, converged = [], 0.3 / n_atoms**0.5, False
    for _ in range(max_iter):
        value = abs(codes).sum()
        step, promised = best_step(psi, codes, radius)
        trial, gained = normalize_atoms(psi + psi @ step), 0.0
        if _rank(trial) == rank:
            trial_codes = _dense_codes(trial, signals)
            gained = value - abs(trial_codes).sum()
        if gained > 0:
            psi, codes = trial, trial_codes
        values.append(scale * abs(codes).sum())
        if converged := promised <= max(tol, ZERO_CODE) * value:
            break
        # The region follows the step down, which keeps the last programs well scaled.
        factor = 0.4 if gained < promised / 4 else 2 if gained > 3 * promised / 4 else 1
        radius = min(factor * min(radius, 2 * abs(step).max()), 0.5)
    stop_reason: Literal["converged", "max_iter"] = "converged" if converged else "max_iter"
    return L1Result(psi, csc_array(scale * codes), np.array(values), stop_reason)


def _start(signals: Array, n_atoms: int, init: ArrayLike | None, rng: np.random.Generator) -> Array:
    if init is not None:
        psi = as_init(init, signals, n_atoms)
        require_in_span("init", singular_triplets(psi)[0], signals)
        return psi
    if not signals.any():
        raise ValueError("signals must have a non-zero column to start from, but all are zero")
    # Atoms drawn from the signals, as K-SVD's are, would often fail to span them.
    span = singular_triplets(normalize_atoms(signals[:, signals.any(axis=0)]))[0]
    if span.shape[1] > n_atoms:
        raise ValueError(
            f"n_atoms must be at least {span.shape[1]}, the rank of signals, for an exact fit, "
            f"not {n_atoms}{transpose_hint(signals)}"
        )
    return normalize_atoms(span @ (span.T @ rng.standard_normal((len(signals), n_atoms))))


def _rank(psi: Array) -> int:
    return len(singular_triplets(psi)[1])


def _dense_codes(psi: Array, signals: Array) -> Array:
    return np.hstack([codes for _, codes in least_l1_codes(psi, signals)])
