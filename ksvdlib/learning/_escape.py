"""Leave a local minimum of K-SVD: add atoms where they are wanted, then drop the least useful."""

from itertools import cycle, islice

import numpy as np

from ksvdlib._kernels.codes import least_squares
from ksvdlib._kernels.rows import as_rows
from ksvdlib._kernels.update import subtract, sum_of_squares, update_atoms
from ksvdlib._threads import blas_on_one_thread
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array, Indices
from ksvdlib.learning._ksvd_iteration import Learner, Rules
from ksvdlib.learning._robust import RobustLearner, lengths

_MOST_ROUNDS, _PATIENCE, _USERS_ASKED = 30, 3, 24


def escape(learner: RobustLearner, rng: np.random.Generator) -> None:
    """Exchange atoms, until several rounds in a row gain too little to have found one."""
    n_atoms, idle = len(learner.atoms), 0
    for grown in islice(cycle([_with_splits, _with_leftovers]), _MOST_ROUNDS):
        before, kept = learner.run(1), learner.atoms.copy()
        if idle == _PATIENCE or before <= ROUNDING * sum_of_squares(learner.signals):
            return
        atoms = grown(learner, max(n_atoms // 8, 2))
        learner.atoms = as_rows(atoms.T / lengths(atoms))
        learner.run(3)
        learner.atoms = as_rows(_most_useful(learner, n_atoms, rng).T)
        gain = 1 - learner.run(3) / before
        idle = 0 if gain > 0.1 / n_atoms else idle + 1
        if gain > 0:
            learner.adapt()
        else:
            learner.atoms = kept


def settle(learner: RobustLearner) -> None:
    """Keep the offset only if it earns its place, and iterate until the error stops falling."""
    error, offset, atoms = learner.run(1), learner.offset, learner.atoms.copy()
    least = (0.01 * error + ROUNDING * sum_of_squares(learner.signals)) / np.sum(learner.weights**2)
    learner.move_to(0 * offset)  # A needless one takes the mean of positive codes, and tilts atoms.
    large = bool(np.sum(offset**2) > least)
    if moving := learner.run(5 if large else 1) > 1.02 * error and large:
        learner.move_to(offset)
        learner.atoms = atoms
        learner.run(1)
    for _ in range(20):
        learner.adapt(move=moving)
        if learner.run(1) <= 1.0002 * learner.run(1):
            break


def _with_splits(learner: Learner, count: int) -> Array:
    """Split in two the atoms whose users' residuals line up most, as when one stands for two."""
    supports, values = learner.codes
    directions, along = as_rows(learner.atoms.T), (values != 0) * 1e-200
    usage = np.bincount(supports[values != 0], minlength=len(directions))
    # With coefficients next to zero, K-SVD's update finds the top direction of those residuals.
    update_atoms(directions, learner.residuals, supports, along, usage, learner.dimension)
    spread, energy = _energies(learner, along), _energies(learner, values)
    chosen = np.argsort(-spread)[:count]
    steps = np.sqrt(spread / energy)[chosen, None] * directions[chosen]
    parents, others = learner.atoms[chosen], np.delete(learner.atoms, chosen, axis=0)
    return np.vstack([others, parents + steps, parents - steps])


def _with_leftovers(learner: Learner, count: int) -> Array:
    """Add the atoms that K-SVD, at S = 1, finds in the longest quarter of the residuals."""
    sizes = lengths(learner.residuals)
    longest = np.argsort(-sizes)[: max(len(sizes) // 4, count)]
    left = learner.residuals[longest[sizes[longest] > 1e-150], : learner.dimension]
    small = Learner(left[:count].T / lengths(left[:count]), left.T, Rules(1))
    for _ in range(4):
        small.iterate()
    return np.vstack([learner.atoms, small.atoms])


def _most_useful(learner: Learner, count: int, rng: np.random.Generator) -> Array:
    """Drop, one at a time, the atom whose users lose least when each takes another in its place."""
    atoms, (supports, values) = learner.atoms, learner.codes
    chances = np.minimum(_USERS_ASKED * values**2 / _energies(learner, values)[supports], 1)
    users, places = asked = np.nonzero(rng.random(values.shape) < chances)
    own, signals, chosen = supports[asked], learner.signals[users], supports[users]
    each, with_blank = np.arange(len(users)), as_rows(np.vstack([atoms, 0 * atoms[0]]).T)

    def residuals_with(others: Indices | int) -> Array:
        chosen[each, places], fitted = others, np.zeros(chosen.shape)
        least_squares(with_blank, signals, chosen, fitted)
        subtract(with_blank, signals, chosen, fitted, residuals := np.empty_like(signals))
        return residuals

    with blas_on_one_thread():
        responses = abs((without := residuals_with(len(atoms))) @ atoms.T)
    responses[each, own] = -1
    heirs, present = responses.argmax(axis=1), lengths(residuals_with(own)) ** 2
    alone, losses = (lengths(r) ** 2 - present for r in (without, residuals_with(heirs)))
    kept = np.ones(len(atoms), bool)
    for _ in range(len(atoms) - count):
        k = np.where(kept, np.bincount(own, losses / chances[asked], len(atoms)), np.inf).argmin()
        kept[k], losses = False, np.where(heirs == k, alone, losses)
    return atoms[kept]


def _energies(learner: Learner, values: Array) -> Array:
    sums = np.bincount(learner.codes[0].ravel(), values.ravel() ** 2, len(learner.atoms))
    return np.maximum(sums, 1e-300)
