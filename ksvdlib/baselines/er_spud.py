"""ER-SpUD, the algorithm of Spielman, Wang and Wright (2012) for a basis."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._tolerances import ROUNDING, ZERO_COSINE
from ksvdlib._types import Array, Seed, Sparse
from ksvdlib._validation import as_integer, as_matrix, as_rng, transpose_hint
from ksvdlib.baselines._linear_programs import batches, require_solvable, singular_triplets, solve

_INDEPENDENT = 0.05  # A unit row is new if it is this far from the span of those already kept.


@dataclass(frozen=True, eq=False, repr=False)
class SpudResult:
    """The factorisation Y = ΨX that ER-SpUD found.

    Attributes
    ----------
    dictionary : ndarray, shape (d, d)
        The basis Ψ, with atoms of unit norm.
    codes : scipy.sparse.csc_array, shape (d, N)
        The coefficients X, without those that count as zero.
    """

    dictionary: Array
    codes: Sparse

    @property
    def mean_sparsity(self) -> float:
        """The mean number of atoms that a signal uses. Near d, no sparse codes were found."""
        return self.codes.nnz / self.codes.shape[1]

    def __repr__(self) -> str:
        size = len(self.dictionary)
        return f"<SpudResult: {size} × {size} dictionary, mean_sparsity={self.mean_sparsity:.3g}>"


def er_spud(
    signals: ArrayLike, *, pairs: bool = True, n_programs: int | None = None, rng: Seed = None
) -> SpudResult:
    """Learn a basis from the sparse vectors in the row space of the signals. It needs no start.

    For each signal y, a linear program minimises ‖wᵀY‖₁ subject to ⟨y, w⟩ = 1. The d sparsest
    independent rows wᵀY become X, and ΨX = Y gives Ψ.

    Some zeros arise by accident, so rows with zeros in under a third of their places count as
    equally dense. Of equally sparse rows, the one kept has the least ratio of its ℓ¹ norm to its
    distance from the span of those kept before.

    Parameters
    ----------
    signals : array_like, shape (d, N)
        They must span all d dimensions. A program has dN entries: more than 2 million are refused,
        and so are more than 300 million over all programs.
    pairs : bool, optional
        Also pair the signals at random, and solve a program with each sum in place of y. Single
        signals alone fail when their largest coefficients are nearly equal.
    n_programs : int, optional
        Solve at most this many of the programs, drawn at random.
    rng : int or numpy.random.Generator, optional
        The seed for the pairs and for that draw. Nothing else is random.

    Raises
    ------
    ValueError
        If the programs give fewer than d independent rows.
    RuntimeError
        If the solver fails on a program.

    Examples
    --------
    >>> basis = np.array([[1, 0.6], [0, 0.8]])
    >>> er_spud(basis @ [[2, -1, 0, 0, 1], [0, 0, 3, 2, 0]], rng=0)
    <SpudResult: 2 × 2 dictionary, mean_sparsity=1>
    """
    from scipy.sparse import csc_array

    signals, rng = as_matrix("signals", signals), as_rng(rng)
    dimension, used = len(signals), np.flatnonzero(signals.any(axis=0))
    if not isinstance(pairs, bool | np.bool_):
        raise TypeError(f"pairs must be True or False, not {pairs!r}")
    n_pairs = len(used) // 2 if pairs else 0
    count = len(used) + n_pairs
    if n_programs is not None:
        count = min(count, as_integer("n_programs", n_programs, dimension, why="one for each atom"))
    advice = "Use fewer signals, or a smaller n_programs"
    require_solvable(f"signals of shape {signals.shape}", dimension * len(used), count, advice)

    # Any basis of the row space gives the same rows. An orthonormal one suits the solver.
    scale = abs(signals).max() or 1.0
    left, gains, rows = singular_triplets(signals[:, used] / scale if used.size else signals)
    if len(rows) < dimension:
        raise ValueError(
            f"signals must span all {dimension} dimensions to determine a basis, but their rank is "
            f"{len(rows)}{transpose_hint(signals)}"
        )
    first, second = rng.choice(len(used), (2, n_pairs), replace=False)
    targets = np.hstack([rows, rows[:, first] + rows[:, second]])
    if count < targets.shape[1]:
        targets = rng.choice(targets, count, replace=False, axis=1)
    weights = _sparsest_basis(rows, _candidates(rows, targets))

    atoms = (left * gains) @ np.linalg.inv(weights)
    lengths, codes = np.linalg.norm(atoms, axis=0), np.zeros(signals.shape)
    codes[:, used] = scale * lengths[:, None] * _combine(weights, rows)
    return SpudResult(atoms / lengths, csc_array(codes))


def _candidates(rows: Array, targets: Array) -> Array:
    """Return, as unit rows, the w of least ‖wᵀ rows‖₁ with ⟨v, w⟩ = 1 for each target v."""
    from scipy.sparse import block_diag

    (dimension, n_signals), lengths = rows.shape, np.linalg.norm(targets, axis=0)
    directions = (targets[:, lengths > ROUNDING] / lengths[lengths > ROUNDING]).T
    # The dual has d rows: the largest t with rows @ u = t v and |u| ≤ 1. Its multipliers are w.
    costs = np.append(np.zeros(n_signals), -1.0)
    bounds = np.repeat([[-1, 1], [0, np.inf]], [n_signals, 1], axis=0)
    scaled, weights = rows * n_signals**0.5, np.empty_like(directions)
    for batch in batches(len(directions), rows.size):
        blocks = [np.column_stack([scaled, -direction]) for direction in directions[batch]]
        matrix, size = block_diag(blocks, format="csc"), len(blocks)
        answer = solve(
            np.tile(costs, size), matrix, np.zeros(size * dimension), np.tile(bounds, (size, 1))
        )
        weights[batch] = answer.eqlin.marginals.reshape(size, dimension)
    return weights / np.linalg.norm(weights, axis=1, keepdims=True)


def _combine(weights: Array, rows: Array) -> Array:
    combined = weights @ rows
    return np.where(abs(combined) > ZERO_COSINE * np.linalg.norm(rows, axis=0), combined, 0.0)


def _sparsest_basis(rows: Array, candidates: Array) -> Array:
    """Keep d independent candidates, the sparsest first."""
    dimension, kept = len(rows), list[int]()
    zeros, l1_norms = np.empty((2, len(candidates)))
    for batch in batches(len(candidates), rows.shape[1]):
        combined = _combine(candidates[batch], rows)
        zeros[batch] = np.maximum((combined == 0).mean(axis=1), 1 / 3)
        l1_norms[batch] = abs(combined).sum(axis=1)

    remainders = candidates.copy()
    while len(kept) < dimension:
        distances = np.linalg.norm(remainders, axis=1)
        new = np.flatnonzero(distances > _INDEPENDENT)
        if not new.size:
            raise ValueError(
                f"signals gave only {len(kept)} independent sparse rows, and a basis needs "
                f"{dimension}. Use more signals, or more programs"
            )
        kept.append(new[np.lexsort((l1_norms[new] / distances[new], -zeros[new]))[0]])
        direction = remainders[kept[-1]] / distances[kept[-1]]
        remainders -= np.outer(remainders @ direction, direction)
    return candidates[kept]
