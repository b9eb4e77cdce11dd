"""The search over every support, for many signals at once."""

from typing import Any

import numpy as np

from ksvdlib._kernels import kernel
from ksvdlib._kernels.rows import add_multiple, dot, set_multiple, zero_rows
from ksvdlib._kernels.runs import LONG_RUN, RUN, if_greater, load, store
from ksvdlib._validation import ROUNDING, Array

BEST, RANK = 0, 1  # rows of the table


@kernel
def search(atoms: Array, correlations: Array, sparsity: int, table: Array) -> None:
    """Compute ‖P_I y‖² for each support I, in lexicographic order, and each column Φᵀy.

    `table` has a column for each signal. Row `BEST`, zero at first, gets the largest energy.
    If there are two rows, `RANK` gets the rank of that support. If there are three, `RANK` names
    the signal's own support, whose energy goes to the third instead.

    Gram–Schmidt turns a support's atoms into orthonormal q_t. The next support shares all but its
    last few atoms with this one, so it costs about S multiplications a signal, whatever d is.
    """
    (n_atoms, n_signals), last = correlations.shape, sparsity - 1
    basis, noise = zero_rows(sparsity, atoms.shape[1], RUN), np.empty(sparsity)
    weights = np.empty((n_atoms, sparsity))
    coordinates = zero_rows(sparsity, n_signals, RUN)  # ⟨q_t, y⟩
    energies = zero_rows(sparsity, n_signals, RUN)  # on the atoms before the t-th
    support, t, rank = np.zeros(sparsity, np.intp), 0, 0
    while t >= 0:
        k = support[t]
        if t < last and k < n_atoms - last + t:  # enough atoms are left to finish a support
            _extend(basis, noise, t, atoms, k, weights)
            for n in range(0, n_signals, LONG_RUN):
                coordinate = _coordinate(correlations, coordinates, weights, t, k, n)
                store(coordinates, t, n, coordinate)
                store(energies, t + 1, n, load(energies, t, n, LONG_RUN) + coordinate * coordinate)
            support[t] = support[t + 1] = k + 1
            t += 1
            continue
        if t == last:
            for candidate in range(k, n_atoms):
                _extend(basis, noise, t, atoms, candidate, weights)
            _try_last_atoms(correlations, coordinates, energies, weights, k, rank, table)
            rank += n_atoms - k
        t -= 1


@kernel
def _try_last_atoms(
    correlations: Array,
    coordinates: Array,
    energies: Array,
    weights: Array,
    first: int,
    first_rank: int,
    table: Array,
) -> None:
    """Finish the support with each atom from `first` on, and bring `table` up to date."""
    t, n_rows = len(energies) - 1, len(table)
    for n in range(0, correlations.shape[1], LONG_RUN):
        before, best = load(energies, t, n, LONG_RUN), load(table, BEST, n, LONG_RUN)
        ranks = load(table, min(RANK, n_rows - 1), n, LONG_RUN)
        last_row = load(table, n_rows - 1, n, LONG_RUN)
        for k in range(first, len(correlations)):
            coordinate = _coordinate(correlations, coordinates, weights, t, k, n)
            energy, rank = before + coordinate * coordinate, float(first_rank + k - first)
            if n_rows == 2:
                last_row = if_greater(energy, best, rank, last_row)
            elif n_rows == 3:
                elsewhere = (rank - ranks) * (rank - ranks)
                last_row = if_greater(elsewhere, 0.0, last_row, energy)
                energy = if_greater(elsewhere, 0.0, energy, 0.0)
            best = if_greater(energy, best, energy, best)
        store(table, n_rows - 1, n, last_row)
        store(table, BEST, n, best)


@kernel
def _coordinate(
    correlations: Array, coordinates: Array, weights: Array, t: int, k: int, n: int
) -> Any:
    """Return ⟨q_t, y⟩ for the run of signals from n on, if q_t is made from atom k."""
    coordinate = weights[k, t] * load(correlations, k, n, LONG_RUN)
    for u in range(t):
        coordinate += weights[k, u] * load(coordinates, u, n, LONG_RUN)
    return coordinate


@kernel
def _extend(basis: Array, noise: Array, t: int, atoms: Array, k: int, weights: Array) -> None:
    """Make q_t, in `basis`, from atom k. It is w_t φ_k + Σ w_u q_u, and w goes to `weights[k]`.

    It is zero if the atom depends on the others. Nearly dependent atoms magnify rounding, in q_t
    by the square root of `noise[t]`, and a remainder below that level counts as nothing.
    """
    set_multiple(basis, t, 1.0, atoms, k)
    level = 1.0
    for u in range(t):
        weights[k, u] = weight = -dot(basis, u, basis, t)
        add_multiple(basis, t, weight, basis, u)
        level += weight**2 * noise[u]
    square = dot(basis, t, basis, t)
    scale = 1 / np.sqrt(square) if square > ROUNDING**2 * level else 0.0
    set_multiple(basis, t, scale, basis, t)
    for u in range(t):
        weights[k, u] *= scale
    weights[k, t], noise[t] = scale, level * scale**2
