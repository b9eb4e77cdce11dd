"""The search over every support, for many signals at once."""

import numpy as np

from ksvdlib._kernels import kernel
from ksvdlib._kernels.rows import add_multiple, dot, set_multiple, zero_rows
from ksvdlib._kernels.runs import LONG_RUN, RUN, if_greater, load, store
from ksvdlib._validation import ROUNDING, Array

BEST, RANK, OWN = range(3)  # rows of the table


@kernel
def search(atoms: Array, correlations: Array, sparsity: int, table: Array) -> None:
    """Compute ‖P_I y‖² for each support I, in lexicographic order, and each column Φᵀy.

    `table` has a column for each signal. Row `BEST`, zero at first, gets the largest energy.
    If there are two rows, `RANK` gets the rank of that support. If there are three, `RANK` names
    the signal's own support, whose energy goes to `OWN` instead.

    Gram–Schmidt turns a support's atoms into orthonormal q_t. The next support shares all but its
    last few atoms with this one, so it costs about S multiplications a signal, whatever d is.
    """
    n_atoms, n_signals = correlations.shape
    basis = zero_rows(sparsity, atoms.shape[1], RUN)
    noise, shares = np.empty(sparsity), np.empty(sparsity)
    coordinates = zero_rows(sparsity, n_signals, RUN)  # ⟨q_t, y⟩
    energies = zero_rows(sparsity, n_signals, RUN)  # on the atoms before the t-th
    support, t, rank = np.zeros(sparsity, np.intp), 0, 0.0
    while support[0] <= n_atoms - sparsity:
        k = support[t]
        if k > n_atoms - sparsity + t:  # too few atoms are left: move the one before
            t -= 1
            support[t] += 1
            continue
        scale, complete = _extend(basis, noise, shares, t, atoms, k), t + 1 == sparsity
        for n in range(0, n_signals, LONG_RUN):
            coordinate = load(correlations, k, n, LONG_RUN)
            for u in range(t):
                coordinate -= shares[u] * load(coordinates, u, n, LONG_RUN)
            coordinate = scale * coordinate
            energy = load(energies, t, n, LONG_RUN) + coordinate * coordinate
            if not complete:
                store(coordinates, t, n, coordinate)
                store(energies, t + 1, n, energy)
                continue
            best = load(table, BEST, n, LONG_RUN)
            if len(table) == 2:
                ranks = load(table, RANK, n, LONG_RUN)
                store(table, RANK, n, if_greater(energy, best, rank, ranks))
            elif len(table) == 3:
                offset, own = rank - load(table, RANK, n, LONG_RUN), load(table, OWN, n, LONG_RUN)
                store(table, OWN, n, if_greater(offset * offset, 0.0, own, energy))
                energy = if_greater(offset * offset, 0.0, energy, 0.0)
            store(table, BEST, n, if_greater(energy, best, energy, best))
        rank, t = (rank + 1, t) if complete else (rank, t + 1)
        support[t] = k + 1


@kernel
def _extend(basis: Array, noise: Array, shares: Array, t: int, atoms: Array, k: int) -> float:
    """Make `basis[t]` from atom k, as scale · (φ_k − Σ `shares[u]` q_u), and return the scale.

    The scale is zero for an atom that depends on the others. Nearly dependent atoms magnify
    rounding, in q_t by the square root of `noise[t]`, and a remainder below that level is nothing.
    """
    set_multiple(basis, t, 1.0, atoms, k)
    level = 1.0
    for u in range(t):
        shares[u] = dot(basis, u, basis, t)
        add_multiple(basis, t, -shares[u], basis, u)
        level += shares[u] ** 2 * noise[u]
    square = dot(basis, t, basis, t)
    scale = 1 / np.sqrt(square) if square > ROUNDING**2 * level else 0.0
    set_multiple(basis, t, scale, basis, t)
    noise[t] = level * scale**2
    return scale
