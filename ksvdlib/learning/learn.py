"""Learn a dictionary from your own signals: K-SVD, with a way out of its local minima."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from warnings import warn

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._progress import progress_bar
from ksvdlib._report import Report, Row
from ksvdlib._types import Array, Mask, Seed, Sparse
from ksvdlib._validation import as_integer, as_matrix, as_rng, as_sparsity, transpose_hint
from ksvdlib.learning.coders import omp


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Report):
    """What :func:`learn` found: ``signals ≈ offset[:, None] + dictionary @ codes``.

    Attributes
    ----------
    dictionary : ndarray, shape (d, K)
        The atoms, of unit norm. They are ordered by the energy they carry, roughly.
    codes : scipy.sparse.csc_array, shape (K, N)
        What :func:`omp` gives for the signals less the offset.
    offset : ndarray, shape (d,)
        Exactly zero, unless the signals are fitted clearly better with one.
    outliers : ndarray of bool, shape (N,)
        The signals of large norm that fit badly, and were scaled down by more than half.
    unexplained : float
        The squared error of the other signals, as a share of their energy about the offset.
    sparsity, n_iter : int
        S, and the number of iterations of K-SVD.
    """

    dictionary: Array
    codes: Sparse
    offset: Array
    outliers: Mask
    unexplained: float
    sparsity: int
    n_iter: int

    def _rows(self) -> list[Row]:
        (dimension, n_atoms), length = self.dictionary.shape, np.linalg.norm(self.offset)
        return [
            ("Dictionary", f"{n_atoms} atoms of dimension {dimension}, at S = {self.sparsity}"),
            ("Unexplained", f"{100 * self.unexplained:.3g} % of the energy"),
            ("Offset", f"of length {length:.3g}" if length else "none"),
            ("Outliers", f"{self.outliers.sum():,} of {len(self.outliers):,} signals"),
        ]


def learn(
    signals: ArrayLike,
    n_atoms: int,
    sparsity: int,
    *,
    callback: Callable[[Array], object] | None = None,
    progress: bool = True,
    rng: Seed = None,
) -> Fit:
    """Find K atoms and an offset such that each signal is close to the offset plus S atoms.

    It runs K-SVD from a random start. Then, for as long as the error falls, it adds atoms where
    the fit is poor and drops the least useful ones. Signals of unusually large norm get
    less weight, and blank ones none. It returns atoms even for noise: ask :func:`diagnose`.

    Parameters
    ----------
    signals, n_atoms, sparsity
        As in :func:`ksvd`. Signals are columns, so a matrix taller than it is wide draws a
        warning, or is refused if that leaves fewer than five signals for each atom.
    callback : callable, optional
        Called with the atoms after each iteration. During an exchange there are more than K.
    progress : bool, optional
        In a terminal or a notebook, show a progress bar once the run has lasted two seconds.
    rng : int or numpy.random.Generator, optional

    Examples
    --------
    >>> from ksvdlib import align, dirac_hadamard, distance, sample_signals
    >>> frame = dirac_hadamard(4)
    >>> fit = learn(5 + sample_signals(frame, [7, 1], 2000, rng=0), 8, 1, rng=0)
    >>> distance(align(fit.dictionary, frame), frame) < 0.05, fit.offset.round()
    (True, array([5., 5., 5., 5.]))
    """
    signals, n_atoms = as_matrix("signals", signals, moderate=True), as_integer("n_atoms", n_atoms)
    if hint := transpose_hint(signals):
        doubt = f"signals holds only {signals.shape[1]} signals, of dimension {len(signals)}"
        if signals.shape[1] < 5 * n_atoms:
            raise ValueError(f"{doubt}: too few to learn {n_atoms} atoms from{hint}")
        warn(doubt + hint, stacklevel=2)
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be a function, not {callback!r}")
    with progress_bar("Learning", progress) as advance:

        def watch(learner: Any) -> None:
            advance(1 - 0.985**learner.n_iter)  # Most runs take 50 to 250 iterations.
            if callback is not None:
                callback(learner.dictionary())

        return fit_of(signals, n_atoms, sparsity, as_rng(rng), watch)


def fit_of(
    signals: Array, n_atoms: int, sparsity: int, rng: np.random.Generator, watch: Callable = id
) -> Fit:
    from ksvdlib.learning._escape import escape, settle
    from ksvdlib.learning._robust import RobustLearner, lengths

    sparsity, usable = as_sparsity(sparsity, (len(signals), n_atoms)), informative(signals)
    if usable.sum() <= n_atoms or not np.ptp(rows := signals.T[usable], axis=0).any():
        raise ValueError(f"signals must have more than {n_atoms=} non-zero columns, not all alike")
    learner = RobustLearner(rows, n_atoms, sparsity, rng, watch)
    escape(learner, rng)
    settle(learner)

    order = np.argsort(-learner.sparse_codes().power(2).sum(axis=1), kind="stable")
    dictionary, moved = learner.dictionary()[:, order], signals - learner.offset[:, None]
    codes, outliers = omp(dictionary, moved, sparsity), usable.copy()
    outliers[usable] = learner.outliers
    sizes = np.array([lengths(moved.T - codes.T @ dictionary.T), lengths(moved.T)])
    share = float(np.divide(*np.sum(sizes[:, usable & ~outliers] ** 2, axis=1)))
    return Fit(dictionary, codes, learner.offset, outliers, share, sparsity, learner.n_iter)


def informative(signals: Array) -> Mask:
    """Mark the columns that are not zero. Of a resting value that most of them have, mark a few."""
    middle = np.median(signals[:, :: signals.shape[1] // 1000 + 1], axis=1, keepdims=True)
    resting = np.all(signals == middle, axis=0)
    surplus = resting & (resting.mean() > 0.5) & (resting.cumsum() > 1 + np.sum(~resting) // 20)
    return signals.any(axis=0) & ~surplus
