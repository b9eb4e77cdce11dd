"""How far from a dictionary will K-SVD end? Where no theorem says, simulate."""

from dataclasses import dataclass
from math import floor, log10, sqrt

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._limits import FORECAST_OPERATIONS, MAX_ENTRIES
from ksvdlib._progress import progress_bar
from ksvdlib._report import Report, Row
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array, Seed
from ksvdlib._validation import as_dictionary, as_integer, as_rng, as_sparsity
from ksvdlib.distributions import Coefficients
from ksvdlib.geometry import align
from ksvdlib.learning.ksvd import ksvd
from ksvdlib.noise import WhiteNoise
from ksvdlib.signals import sample_signals


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Report):
    r"""What :func:`forecast` observed. Nothing in it is proved. It prints as a report.

    Attributes
    ----------
    distance, standard_error : float
        The mean of :math:`d(\Phi, \Psi)` over `n_samples` samples, and its standard error.
    quarter_distance : float
        That mean for a quarter of each sample. If all is chance, it is about twice as large.
    bias, bias_error : float
        The longest move of an atom that the samples share, and roughly its standard error.
    """

    distance: float
    standard_error: float
    quarter_distance: float
    bias: float
    bias_error: float
    n_samples: int

    def _rows(self) -> list[Row]:
        far = _with_error(self.distance, self.standard_error)
        evident = self.bias > max(4 * self.bias_error, ROUNDING)
        bias = "which more signals will not remove" if evident else "not clearly above zero"
        trend = "help" if self.quarter_distance > 1.25 * self.distance else "hardly help"
        return [
            ("Observed", f"K-SVD, started at the dictionary, ends {far} away from it."),
            ("With N/4", f"It ends {self.quarter_distance:.2g} away, so more signals {trend}."),
            ("Bias", f"{_with_error(self.bias, self.bias_error)}, {bias}"),
            ("From", f"{self.n_samples} simulated samples; ± is one standard error"),
        ]


def forecast(
    dictionary: ArrayLike,
    coefficients: Coefficients,
    sparsity: int,
    n_signals: int = 10_000,
    noise: WhiteNoise | None = None,
    *,
    progress: bool = True,
    rng: Seed = None,
) -> Forecast:
    """Draw samples from a signal model, and observe how far :func:`ksvd` moves from its dictionary.

    It needs none of the theorems' hypotheses. It draws 40 samples, or as few as 5 large ones, each
    of at most :math:`10^8` numbers. K-SVD codes by OMP, and does not replace atoms that are close.

    Parameters
    ----------
    dictionary, coefficients, n_signals, noise
        As in :func:`sample_signals`.
    sparsity, progress, rng
        As in :func:`learn`.

    Examples
    --------
    >>> from ksvdlib import certify
    >>> model = [[1, 0.6], [0, 0.8]], [3, 1], 1
    >>> round(forecast(*model, rng=0).bias, 3), round(certify(*model).bias, 3)
    (0.055, 0.055)
    """
    phi, rng = as_dictionary("dictionary", dictionary), as_rng(rng)
    sparsity = as_sparsity(sparsity, phi.shape)
    why = f"a sample has at most {MAX_ENTRIES:,} numbers"
    n_signals = as_integer("n_signals", n_signals, 1, MAX_ENTRIES // len(phi), why)
    cost = n_signals * (len(phi) + 32) * (phi.shape[1] + 32 * sparsity)  # of one iteration
    ends, done, spent = [], 0.0, 0
    with progress_bar("Simulating", progress) as advance:
        while done < 1:
            whole = sample_signals(phi, coefficients, n_signals, noise=noise, rng=rng)
            parts = whole, whole[:, ::4]
            fits = [ksvd(y, phi.shape[1], sparsity, init=phi, max_coherence=None) for y in parts]
            ends.append([align(fit.dictionary, phi) for fit in fits])
            spent += cost * (10 + fits[0].n_iter + fits[1].n_iter // 4)
            advance(done := min(len(ends) / 5, max(len(ends) / 40, spent / FORECAST_OPERATIONS)))

    learned = np.array(ends)  # sample × (whole, quarter) × d × K
    distances = np.linalg.norm(learned - phi, axis=2).max(axis=2)
    (mean, quarter), count = distances.mean(axis=0).tolist(), len(ends)
    error = float(distances[:, 0].std(ddof=1) / sqrt(count))
    return Forecast(mean, error, quarter, *_shared_move(learned[:, 0], phi, rng), count)


def _shared_move(ends: Array, phi: Array, rng: np.random.Generator) -> tuple[float, float]:
    """Return the longest mean move, less what chance gives it, and its error by a bootstrap."""
    # Along the sphere, since moves in all directions would share a part towards its centre.
    cosines, count = np.sum(ends * phi, axis=1, keepdims=True), len(ends)
    moves = (ends - cosines * phi) / np.sqrt((1 + cosines) / 2)
    products, chance = np.einsum("idk,jdk->kij", moves, moves), rng.normal(size=(200, count))
    chance = (chance - chance.mean(axis=1, keepdims=True)) / np.sqrt(count * (count - 1))
    seen, noise, both = (
        np.sum(weights @ products * weights, axis=2).max(axis=0)
        for weights in (np.full((1, count), 1 / count), chance, chance + 1 / count)
    )
    square = max(seen[0] - noise.mean(), 0)
    return sqrt(square), sqrt(square + both.std()) - sqrt(square)


def _with_error(value: float, error: float) -> str:
    digits = -floor(log10(max(error, 1e-6) / 2))
    return f"{value:.{digits}f} ± {error:.{digits}f}"
