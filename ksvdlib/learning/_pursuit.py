"""The linear program of basis pursuit, solved for a batch of signals at a time."""

from collections.abc import Iterator

import numpy as np

from ksvdlib._validation import Array
from ksvdlib.learning._linear_programs import batches, require_solvable, singular_triplets, solve

_OUTSIDE_SPAN = 1e-5  # These two are relative to the largest entry of a signal or of its code.
ZERO = 1e-10


def least_l1_codes(psi: Array, signals: Array) -> Iterator[tuple[Array, Array]]:
    """Yield blocks of signals with their codes of least ℓ¹ norm."""
    from scipy.sparse import eye_array, kron

    n_atoms, n_signals = psi.shape[1], signals.shape[1]
    subject = f"a {len(psi)} × {n_atoms} dictionary with {n_signals:,} signals"
    require_solvable(subject, 2 * psi.size, n_signals, "Use fewer signals, or ksvdlib.omp")
    span, gains, rows = singular_triplets(psi)
    require_in_span("dictionary", span, signals)
    independent = len(rows) == n_atoms  # Then only one code fits, and no program is needed.
    for columns in batches(n_signals, n_atoms if independent else 2 * psi.size):
        # The solver's tolerances are absolute, so it gets orthonormal rows and targets of size 1.
        targets = span.T @ signals[:, columns] / gains[:, None]
        sizes = np.where(targets.any(axis=0), abs(targets).max(axis=0), 1.0)
        targets /= sizes
        if independent:
            codes = rows.T @ targets
        else:
            matrix = kron(eye_array(len(sizes)), np.hstack([rows, -rows]), format="csc")
            parts = solve(np.ones(matrix.shape[1]), matrix, targets.T.ravel(), (0, np.inf)).x
            codes = np.subtract(*parts.reshape(-1, 2, n_atoms).transpose(1, 2, 0))
        yield signals[:, columns], sizes * without_small(codes, ZERO)


def require_in_span(name: str, span: Array, signals: Array) -> None:
    """Refuse signals outside the orthonormal `span` of the argument called `name`."""
    for columns in batches(signals.shape[1], len(signals)):
        block = signals[:, columns]
        misfits = abs(block - span @ (span.T @ block)).max(axis=0)
        outside = np.flatnonzero(misfits > _OUTSIDE_SPAN * abs(block).max(axis=0))
        if outside.size:
            raise ValueError(
                f"signals must lie in the span of {name}, which has rank {span.shape[1]}, but "
                f"column {columns.start + outside[0]} does not, so no code fits it exactly"
            )


def without_small(codes: Array, level: float) -> Array:
    """Return `codes` without the entries that are at most `level` times their column's largest."""
    return np.where(abs(codes) > level * abs(codes).max(axis=0), codes, 0.0)
