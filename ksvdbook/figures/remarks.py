"""Figures of Remark 3.2: bounds on the margin, the tilt at a tie, and the bias."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdlib._types import Array

_FORMULAS: dict[str, dict[str, Any]] = {
    "(a1)": {"label": "formula (a1)", "color": style.INK, "ls": "", "marker": "+", "ms": 9},
    "3C": {"label": "Proposition 3C", "color": style.INK, "ls": "", "marker": "o", "mfc": "none"},
    "(a2)": {"label": "lower bound (a2)", "color": style.THEORY, "ls": "--"},
    "(a3)": {"label": "lower bound (a3)", "color": style.PURPLE, "ls": "-."},
}


def margins(ratios: Array, rows: Sequence[Mapping[str | int, float]], n_signals: int) -> Figure:
    """Draw the exact margin and each formula in `rows`, which has one entry for each ratio."""
    figure, axes = style.canvas(
        "The margin falls as the tail grows. The exact formulas lie on its curve, the lower bounds "
        f"from the coherence below it, and the bound from {n_signals} sampled signals on or above.",
        height=4.0,
    )
    curves = {key: [row[key] for row in rows] for key in rows[0]}
    marks.level(axes, 0)
    axes.plot(ratios, curves["exact"], color=style.GENERATOR, lw=5, alpha=0.4, label="enumerated")
    for key, line in _FORMULAS.items():
        if key in curves:
            axes.plot(ratios, curves[key], **line)
    axes.plot(ratios, curves[n_signals], color=style.CANDIDATE, ls=":", label="sampled upper bound")
    axes.set(xlabel="tail ratio $q$", ylabel=r"margin $\kappa$", ylim=(-0.25, 0.4))
    return style.with_legend(figure)


def ties(rise: Callable[[list[int], float], float]) -> Figure:
    """Draw ``rise(terms, tilt)`` at S = 2 for a gap, a tie, and a second term of zero."""
    figure, axes = style.canvas(
        "The change of the criterion against the tilt, for three sequences. With a gap it is a "
        "parabola that opens downwards, with a tie a V, and with a second term of zero it is flat.",
        height=3.5,
    )
    tilts = np.linspace(-0.15, 0.15, 31)
    cases = [("gap", [3, 2, 1], "-"), ("tie", [3, 2, 2], "--"), ("$c_S = 0$", [1, 0, 0], ":")]
    for name, terms, dashes in cases:
        label = rf"{name}: $c \propto {tuple(terms)}$"
        axes.plot(tilts, [rise(terms, tilt) for tilt in tilts], ls=dashes, label=label)
    axes.set(xlabel=r"tilt $\varepsilon$", ylabel=r"$F(\Phi_\varepsilon) - F(\Phi)$")
    return style.with_legend(figure)


def bias_in_the_plane(angle: float, ratio: float) -> Figure:
    """Draw a basis `angle` degrees apart with its maximiser, and F as the first atom turns."""
    phi, c = kl.oblique_basis(np.radians(angle)), sweeps.two_coefficients(ratio)
    best = kl.predicted_maximiser(phi, c)
    peak = _degrees(kl.distance(phi, best))
    figure, (plane, graph) = style.canvas(
        f"Left: two atoms {angle} degrees apart, their eight signals, and the maximiser's atoms, "
        f"each turned {peak:.1f} degrees towards the other. Right: the criterion and the oracle "
        "objective as the first atom turns. They agree around zero and peak at that angle.",
        columns=2,
        height=4.0,
    )
    marks.plane(plane, reach=1.4)
    marks.atom_lines(plane, phi, 1.35, color=style.GENERATOR, label=r"atoms of $\Phi$")
    marks.atom_lines(plane, best, 1.35, color=style.CANDIDATE, ls="--", label=r"maximiser $\Psi^*$")
    plane.plot(*kl.enumerate_signals(phi, c), "s", color=style.INK, ms=4, label="signals")

    turns = np.linspace(-20, 40, 61)
    _, criterion, oracle = sweeps.walk(sweeps.first_atom_turned(phi, turns), phi, c, 1)
    graph.plot(turns, criterion, color=style.INK, label="$F$")
    graph.plot(turns, oracle, color=style.ORANGE, ls=":", label=r"$F^\circ$")
    reach = _degrees(kl.oracle_radius(phi, c, 1))
    graph.axvspan(-reach, reach, color=style.PALE, label=r"within $r_\mathrm{w}$")
    graph.axvline(peak, color=style.CANDIDATE, ls="--")
    with suppress(ValueError):  # The bound is drawn only where its hypothesis holds.
        bound = _degrees(kl.bias_bound(phi, c))
        graph.axvline(bound, color=style.THEORY, ls="-.", label="bound on the bias")
    graph.set(xlabel="turn of atom 1 (degrees)", ylabel=r"change from $F(\Phi)$")
    graph.set(xlim=(-20, 40), ylim=(-0.1, 0.05))
    return style.with_legend(figure, columns=4)


def _degrees(distance: float) -> float:
    """Return the angle between two unit vectors that are `distance` apart."""
    return float(np.degrees(2 * np.arcsin(distance / 2)))
