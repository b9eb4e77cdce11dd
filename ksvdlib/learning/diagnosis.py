"""Are the learned atoms real? Ask whether independent halves of the signals find them again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._progress import progress_bar
from ksvdlib._report import Report, Row
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array, Mask, Seed
from ksvdlib._validation import as_matrix, as_rng, require_shape
from ksvdlib.geometry import align
from ksvdlib.learning.coders import omp
from ksvdlib.learning.ksvd import KSVDResult
from ksvdlib.learning.learn import Fit, fit_of, informative

_CLOSE = 0.25  # an angle of 14°, or an overlap of 0.97


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Report):
    """What :func:`diagnose` observed. It prints as a report.

    Attributes
    ----------
    reproduced : ndarray of bool, shape (K,)
        Whether both halves of some split found the atom again: within 0.25 of it, and within half
        of its distance from any other atom of the fit.
    distances : ndarray, shape (K,)
        From the atom to its match, in the worse half of the better split.
    errors : ndarray, shape (K,)
        The estimated distance from the atom that endless data would give. It includes no bias,
        and for an atom that is not reproduced it says only that the error is large.
    energies : ndarray, shape (K,)
        Each atom's share of the squared coefficients.
    held_out, gaussian : ndarray
        Entry s is the share of the energy that s atoms leave in signals that were not fitted,
        for s up to S + 2: on the data, and on Gaussian data of the same mean and covariance.
    beats_gaussian : bool
        Whether with S atoms the first is clearly less than the second.
    sparsity, suggested_sparsity : int
        S, and the last s at which an atom gains clearly more than it does on Gaussian data.
    """

    reproduced: Mask
    distances: Array
    errors: Array
    energies: Array
    held_out: Array
    gaussian: Array
    beats_gaussian: bool
    sparsity: int
    suggested_sparsity: int

    def _rows(self) -> list[Row]:
        count, n_atoms, S = int(self.reproduced.sum()), len(self.reproduced), self.sparsity
        ours, theirs = (f"{100 * shares[S]:.3g} %" for shares in (self.held_out, self.gaussian))
        found = f"{count} of {n_atoms} atoms came back in independent halves of the signals."
        answer = "The fit is not clearly better than on Gaussian noise: trust no atom."
        rows = [("Observed", found if self.beats_gaussian else f"{answer} {found}")]
        if count and self.beats_gaussian:
            middle, most = np.quantile(self.errors[self.reproduced], [0.5, 1])
            rows.append(("Their errors", f"typically {middle:.2g}, and at most {most:.2g}"))
        rows.append(("Held-out error", f"{ours} of the energy, against {theirs} on Gaussian data"))
        if not self.beats_gaussian:
            return [*rows, ("K and S", "Other values or more signals may show what these do not.")]
        best = self.suggested_sparsity
        depth = f"S = {best}: the largest S tried whose last atom gains more than on noise."
        if count == n_atoms:
            size = "No atom is spare. Try a larger K too, as a blend of two atoms can come back."
        elif 2 * count >= n_atoms and self.energies[~self.reproduced].mean() < 0.5 / count:
            size = f"Try K = {count}: the other atoms are little used, and may be spare."
        else:
            size = (
                "K may be too small, and then even an atom that came back may be a blend. Or K or "
                "S is too large, the signals are too few, or no one dictionary made them."
            )
        same = f"Keep {depth}" if 2 * count >= n_atoms else "Try a smaller S too."
        return [*rows, ("K", size), ("S", same if best == S else f"Try {depth}")]


def diagnose(
    signals: ArrayLike, fit: Fit | KSVDResult, *, progress: bool = True, rng: Seed = None
) -> Diagnosis:
    """Observe which atoms of a fit the signals support, without knowing the true dictionary.

    Twice, it splits the signals into random halves and runs :func:`learn` on each from a random
    start. Then it does the same with Gaussian data. That takes about five times as long as the
    fit. The signals must be independent: copies, or patches that overlap, make the halves agree.

    Parameters
    ----------
    signals : array_like, shape (d, N)
        The signals that were fitted, at least four for each atom. The fit's outliers are left out.
    fit : Fit or KSVDResult
        Only its atoms are judged: the held-out error is always that of :func:`learn`.
    progress, rng
        As in :func:`learn`.
    """
    if not isinstance(fit, Fit | KSVDResult):
        raise TypeError(f"fit must be the result of learn or ksvd, not {type(fit).__name__}")
    signals, rng, psi = as_matrix("signals", signals, moderate=True), as_rng(rng), fit.dictionary
    require_shape("signals", signals, (len(psi), fit.codes.shape[1]), "fit")
    sparsity = fit.sparsity if isinstance(fit, Fit) else int(np.diff(fit.codes.indptr).max())
    usable = informative(signals) & ~getattr(fit, "outliers", np.False_)
    signals, n_atoms = signals[:, usable], psi.shape[1]
    if (n_signals := signals.shape[1]) < 4 * n_atoms:
        raise ValueError(f"signals has {n_signals} usable columns, under 4 for each atom")
    mean = signals.mean(axis=1, keepdims=True)
    root = np.transpose(np.linalg.qr((signals - mean).T, mode="r")) / np.sqrt(n_signals)
    twin = mean + root @ rng.standard_normal((root.shape[1], n_signals))

    matches: list[Array] = []
    errors = []
    with progress_bar("Diagnosing", progress) as advance:
        for _ in range(2):
            parts = np.split(rng.permutation(n_signals)[: n_signals // 2 * 2], 2)
            for seen, unseen in (parts, parts[::-1]):
                half, rival = (
                    fit_of(y[:, seen], n_atoms, sparsity, rng, lambda _: advance(len(matches) / 4))
                    for y in (signals, twin)
                )
                matches.append(align(half.dictionary, psi))
                tests = (half, signals), (rival, twin), (half, twin)
                errors.append([_errors_by_sparsity(each, y[:, unseen], mean) for each, y in tests])

    ours, theirs, crossed = np.swapaxes(errors, 0, 1)  # each is half × atoms × signal
    energies = fit.codes[:, usable].power(2).sum(axis=1)
    return Diagnosis(
        *_compare(psi, np.reshape(matches, (2, 2, *psi.shape))),
        energies / energies.sum(),
        ours.mean(axis=(0, 2)),
        theirs.mean(axis=(0, 2)),
        _clearly_less(ours, theirs, sparsity),
        sparsity,
        int(max(1 + np.flatnonzero(_gains(ours) > 1.25 * _gains(crossed)), default=1)),
    )


def _compare(psi: Array, pairs: Array) -> tuple[Mask, Array, Array]:
    """Return which atoms came back, how far off, and their errors, from two pairs of halves."""
    overlaps = abs(psi.T @ psi - np.eye(psi.shape[1]))
    apart = np.linalg.norm(pairs - psi, axis=2).max(axis=1)
    distances, gaps = apart.min(axis=0), np.sqrt(2 * abs(1 - overlaps.max(axis=0)))
    counted = apart <= np.maximum(distances, _CLOSE)
    # A half has twice the variance of the whole, so two halves lie twice its error apart.
    scatter = np.sum((pairs[:, 0] - pairs[:, 1]) ** 2, axis=1) / 4
    off_centre = np.sum((pairs.mean(axis=1) - psi) ** 2, axis=1)
    errors = np.sqrt(np.average(np.maximum(scatter, off_centre), axis=0, weights=counted))
    return distances <= np.minimum(_CLOSE, gaps / 2), distances, errors


def _errors_by_sparsity(fit: Fit, signals: Array, mean: Array) -> Array:
    """Return each signal's squared error with 0 to S + 2 atoms, over the mean with none."""
    psi, moved = fit.dictionary, signals - fit.offset[:, None]
    steps = range(1, min(fit.sparsity + 2, *psi.shape) + 1)
    rests = (moved - psi @ omp(psi, moved, s) if s else signals - mean for s in (0, *steps))
    return (errors := np.array([np.sum(rest**2, axis=0) for rest in rests])) / errors[0].mean()


def _gains(errors: Array) -> Array:
    """Return the share of what is left that each further atom removes, for a typical signal."""
    errors = np.hstack([*errors])  # The median goes by energy, so that quiet signals do not set it.
    gains = -np.diff(errors, axis=0) / (errors[:-1] + ROUNDING)
    return np.quantile(gains, 0.5, axis=1, weights=errors[0], method="inverted_cdf")


def _clearly_less(ours: Array, theirs: Array, S: int) -> bool:
    """Whether every half beats every Gaussian one, by 5 % and by four standard errors."""
    variance = sum(np.var(e[:, S] - e[:, S].mean() * e[:, 0]) for e in (ours, theirs))
    best, worst = theirs[:, S].mean(axis=1).min(), ours[:, S].mean(axis=1).max()
    return bool(best - worst > max(0.05 * best, 4 * np.sqrt(variance / ours[:2, S].size), ROUNDING))
