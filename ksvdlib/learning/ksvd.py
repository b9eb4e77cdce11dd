"""K-SVD: alternate between coding every signal and refitting every atom."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._exact.search import require_searchable
from ksvdlib._progress import progress_bar
from ksvdlib._types import Array, Indices, Seed, Sparse
from ksvdlib._validation import (
    as_init,
    as_integer,
    as_matrix,
    as_number,
    as_rng,
    as_sparsity,
    transpose_hint,
)
from ksvdlib.learning.coders import Coder

StopReason = Literal["converged", "max_iter", "callback"]


@dataclass(frozen=True, eq=False, repr=False)
class KSVDResult:
    r"""The state of K-SVD after an iteration.

    Attributes
    ----------
    dictionary : ndarray, shape (d, K)
        The atoms Ψ, of unit norm.
    codes : scipy.sparse.csc_array, shape (K, N)
        The coefficients X, as the last atom update left them.
    errors : ndarray, shape (n_iter,)
        The squared error :math:`\|Y - \Psi X\|_F^2` at the end of each iteration. The last belongs
        to `dictionary` and `codes`.
    replacements : ndarray of int, shape (n_iter,)
        How many atoms each iteration replaced.
    stop_reason : {"converged", "max_iter", "callback"} or None
        None only in a callback, when the run would go on.
    """

    dictionary: Array
    codes: Sparse
    errors: Array
    replacements: Indices
    stop_reason: StopReason | None

    @property
    def n_iter(self) -> int:
        """The number of iterations, with those of any run that this one continued."""
        return len(self.errors)

    def __repr__(self) -> str:
        return (
            f"<KSVDResult: {self.dictionary.shape[0]} × {self.dictionary.shape[1]} dictionary, "
            f"n_iter={self.n_iter}, error={self.errors[-1]:.6g}, stop_reason={self.stop_reason!r}>"
        )


def ksvd(
    signals: ArrayLike,
    n_atoms: int,
    sparsity: int,
    *,
    init: ArrayLike | KSVDResult | None = None,
    warm_up: int = 0,
    max_iter: int = 100,
    tol: float = 1e-8,
    coder: Coder = "omp",
    min_usage: int = 1,
    max_coherence: float | None = 0.99,
    callback: Callable[[KSVDResult], object] | None = None,
    progress: bool = False,
    rng: Seed = None,
) -> KSVDResult:
    r"""Learn a dictionary Ψ and S-sparse codes X that make :math:`\|Y - \Psi X\|_F^2` small.

    An iteration has three steps.

    1. Code every signal.
    2. Replace unused and near-duplicate atoms by the worst-represented signals, and code again.
       An atom stays if every signal is represented exactly or is close to another atom.
    3. For each atom in turn, take the signals that use it and subtract their other atoms. Replace
       the atom and its coefficients by the best rank-one approximation of what is left.

    With an exact coder and no replacement, the error never rises. Otherwise it can. From a random
    start it usually misses some atoms, even when it has converged: on data, use :func:`learn`.

    Parameters
    ----------
    signals : array_like, shape (d, N)
        The signals Y, as columns.
    n_atoms : int
        K, the size of the dictionary.
    sparsity : int
        S, between 1 and min(d, K).
    init : array_like, shape (d, K), or KSVDResult, optional
        The atoms to start from; by default K non-zero signals, drawn at random. A result is
        continued: with the same arguments, the outcome is that of one longer run.
    warm_up : int, optional
        First improve the start by this many iterations on random subsets, which grow from four
        signals an atom towards all of them. With many signals this saves time: try 20. They are
        not counted or recorded, and a continued run has none.
    max_iter : int, optional
        The most iterations to run in this call.
    tol : float, optional
        Stop once an iteration moves every atom by less than this. 0 runs all `max_iter`.
    coder : {"omp", "thresholding", "best_support"}, optional
        The function of that name. Only the last is exact, except that for S = 1 all agree.
    min_usage : int, optional
        Replace an atom that fewer signals than this use. 0 turns the rule off.
    max_coherence : float or None, optional
        Of two atoms with an overlap above this, replace the less used. None turns the rule off.
    callback : callable, optional
        Called after each iteration with a `KSVDResult` that it may keep. A true return value
        stops the run.
    progress : bool, optional
        Show a progress bar.
    rng : int or numpy.random.Generator, optional
        The seed for the random start and the warm-up. Nothing else is random.

    Examples
    --------
    >>> signals = [[2, -1, 0, 0], [0, 0, 3, 1]]
    >>> fit = ksvd(signals, n_atoms=2, sparsity=1, init=[[0.8, -0.6], [0.6, 0.8]])
    >>> abs(fit.dictionary).round(12)
    array([[1., 0.],
           [0., 1.]])
    >>> fit.stop_reason
    'converged'
    """
    from ksvdlib.learning._ksvd_iteration import Learner, Rules

    signals = as_matrix("signals", signals, moderate=True)
    n_atoms, rng = as_integer("n_atoms", n_atoms), as_rng(rng)
    start = random_start(signals, n_atoms, rng) if init is None else _given(signals, n_atoms, init)
    sparsity = as_sparsity(sparsity, start.shape)
    warm_up = as_integer("warm_up", warm_up, low=0)
    max_iter = as_integer("max_iter", max_iter)
    tol = as_number("tol", tol, low=0)
    min_usage = as_integer("min_usage", min_usage, low=0)
    limit = np.inf if max_coherence is None else as_number("max_coherence", max_coherence, 0, 1)
    if not isinstance(coder, str) or coder not in get_args(Coder):
        raise ValueError(f"coder must be one of {get_args(Coder)}, not {coder!r}")
    if callback is not None and not callable(callback):
        raise TypeError(f"callback must be a function, not {callback!r}")
    if coder == "best_support" and sparsity > 1:  # before any warm-up
        require_searchable(start.shape, sparsity, signals.shape[1])

    learner = Learner(start, signals, Rules(sparsity, coder, min_usage, limit))
    errors, replacements = [], []
    if isinstance(init, KSVDResult):
        errors, replacements, warm_up = list(init.errors), list(init.replacements), 0
    stop_reason: StopReason | None = None

    def result() -> KSVDResult:
        history = np.array(errors), np.array(replacements)
        return KSVDResult(learner.dictionary(), learner.sparse_codes(), *history, stop_reason)

    with progress_bar("K-SVD", progress, delay=0) as advance:
        subsets = _growing_subsets(signals.shape[1], 4 * n_atoms, warm_up, rng)
        for done, subset in enumerate(subsets, 1):
            learner.iterate(subset)
            advance(done / (warm_up + max_iter))
        for iteration in range(1, max_iter + 1):
            before = learner.atoms.copy()
            replacements.append(learner.iterate())
            errors.append(learner.error())

            advance((warm_up + iteration) / (warm_up + max_iter))
            if tol and np.linalg.norm(learner.atoms - before, axis=1).max() < tol:
                stop_reason = "converged"
            elif iteration == max_iter:
                stop_reason = "max_iter"
            if callback is not None and callback(result()):
                stop_reason = stop_reason or "callback"
            if stop_reason:
                break
    return result()


def random_start(signals: Array, n_atoms: int, rng: np.random.Generator) -> Array:
    """Return non-zero signals, drawn at random and normalised."""
    norms = np.sqrt(np.einsum("in,in->n", signals, signals))
    usable = np.flatnonzero(norms > 1e-150)
    if len(usable) < n_atoms:
        raise ValueError(
            f"signals has {len(usable)} non-zero columns, too few to start n_atoms={n_atoms} "
            f"atoms from. Lower n_atoms or give init{transpose_hint(signals)}"
        )
    chosen = rng.choice(usable, n_atoms, replace=False)
    return signals[:, chosen] / norms[chosen]


def _given(signals: Array, n_atoms: int, init: ArrayLike | KSVDResult) -> Array:
    start = as_init(init.dictionary if isinstance(init, KSVDResult) else init, signals, n_atoms)
    # Normalising again would change last digits, and a continued run would part from a longer one.
    return init.dictionary if isinstance(init, KSVDResult) else start


def _growing_subsets(
    n_signals: int, least: int, count: int, rng: np.random.Generator
) -> Iterator[Indices]:
    """Yield random subsets whose sizes grow by equal factors, from `least` towards all."""
    least = min(least, n_signals)
    for step in range(count):
        size = int(least * (n_signals / least) ** (step / count))
        yield np.sort(rng.choice(n_signals, size, replace=False, shuffle=False))
