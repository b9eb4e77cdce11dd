"""Figures of Section 3: the tilt of Example 3.1, without decay and with it."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdlib._types import Array


def tilted_basis(tilt: float, dimension: int, formula: Callable[[Array, int], Array]) -> Figure:
    """Draw the plane in which the tilt happens, and the criterion beside its `formula`."""
    basis = kl.identity(dimension)
    value = kl.expected_criterion(kl.tilt(basis, tilt), basis, [1, 1], 1)
    figure, (plane, graph) = style.canvas(
        f"Left: four signals at the corners of a square, a horizontal atom, and a vertical atom "
        f"tilted by {tilt:.2f}, with a segment from each signal to its best atom. Right: the "
        f"criterion against the tilt is a V with its lowest point at zero; here it is {value:.4f}.",
        columns=2,
    )
    atoms, signals = kl.tilt(np.eye(2), tilt), kl.enumerate_signals(np.eye(2), [1, 1])
    marks.plane(plane, reach=1.6)
    plane.set(xlabel="coordinate along $u_1$", ylabel="coordinate along $u_d$")
    marks.atom_lines(plane, np.eye(2), 1.55, color=style.GENERATOR, label="atoms of $U$")
    marks.atom_lines(plane, atoms[:, 1:], 1.55, color=style.CANDIDATE, ls="--", label="tilted atom")
    best = atoms[:, abs(atoms.T @ signals).argmax(axis=0)]
    feet = best * (best * signals).sum(axis=0)
    marks.segments(plane, signals, feet, color=style.GREY, ls=":", label="error")
    plane.plot(*signals, "s", color=style.INK, label="signals")

    tilts = np.linspace(-0.55, 0.55, 111)
    graph.plot(tilts, formula(tilts, dimension), color=style.THEORY, label="formula")
    graph.plot(tilt, value, "o", color=style.CANDIDATE, markersize=9, label="mean over all signals")
    graph.set(xlabel=r"tilt $\varepsilon$", ylabel=r"$F(U_\varepsilon)$")
    return style.with_legend(figure)


def tilt_with_decay(ratio: float, dimension: int) -> Figure:
    """Draw the change of the criterion under the tilt, for coefficients 1 and `ratio`."""
    figure, axes = style.canvas(
        f"The change of the criterion against the tilt, for a second coefficient {ratio:.2f} times "
        "the first. With equal coefficients it is a V. With unequal ones it has a local maximum "
        "at zero, between two corners that move apart as the second coefficient shrinks.",
        height=3.3,
    )
    basis, tilts = kl.identity(dimension), np.linspace(-0.5, 0.5, 121)
    _, change, _ = sweeps.walk([kl.tilt(basis, tilt) for tilt in tilts], basis, [1, ratio], 1)
    marks.level(axes, 0)
    axes.plot(tilts, change)
    axes.set(xlabel=r"tilt $\varepsilon$", ylabel=r"$F(U_\varepsilon) - F(U)$")
    axes.set(xlim=(-0.5, 0.5), ylim=(-0.03, 0.03))
    return figure
