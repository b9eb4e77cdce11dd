"""Figures of Chapter 6: a map of verdicts, and the margin against a corner of its bounds."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook.figures import marks, style
from ksvdbook.figures.arrays import Array, two_coefficients

_VERDICTS = {
    "identifiable": {"marker": "o", "color": style.SKY},
    "not identifiable": {"marker": "s", "color": style.ORANGE},
    "undecided": {"marker": "h", "color": style.PALE},
}


def verdict_map(frame: Callable[[float], Array], noise_bound: float) -> Figure:
    """Draw the verdict and row at S = 1 for each ``frame(angle)`` and each second coefficient."""
    cells: dict[str, list[tuple[int, float, int]]] = {verdict: [] for verdict in _VERDICTS}
    for angle in range(30, 91, 5):
        phi = frame(np.radians(angle))
        for ratio in np.linspace(0, 1, 11):
            result = kl.certify(phi, two_coefficients(ratio), 1, noise_bound)
            cells[result.verdict].append((angle, ratio, result.rule))
    counts = ", ".join(f"{len(found)} {verdict}" for verdict, found in cells.items())
    figure, axes = style.canvas(
        f"A grid of verdicts over the frame's angle and the second coefficient, with noise bound "
        f"{noise_bound:.2f}: {counts}. Undecided cells spread down from the top row.",
        height=4.6,
    )
    for verdict, found in cells.items():
        angles, ratios, _ = np.reshape(found, (-1, 3)).T
        axes.plot(angles, ratios, ls="", ms=17, label=verdict, **_VERDICTS[verdict])
    for row in range(1, 9):
        # One set of markers for each row is much quicker to draw than one text for each cell.
        places = [cell[:2] for found in cells.values() for cell in found if cell[2] == row]
        angles, ratios = np.reshape(places, (-1, 2)).T
        axes.plot(angles, ratios, ls="", marker=f"${row}$", ms=8, mew=0, color=style.INK)
    axes.set(xlabel=r"angle $\theta$ (degrees)", ylabel="ratio $c_2/c_1$")
    axes.set(xlim=(27, 93), ylim=(-0.07, 1.07))
    style.legend_below(figure)
    return figure


def corner(seconds: Array, margins: Sequence[float], at_corner: float) -> Figure:
    """Draw the margin of each sequence of a law, and the margin at the corner of its bounds."""
    figure, axes = style.canvas(
        "The margin falls as the second coefficient grows from 0.5 to 0.7, and ends just below "
        f"zero. A level line at {at_corner:.4f}, the corner's margin, crosses it on the way.",
        height=3.4,
    )
    marks.level(axes, 0)
    axes.plot(seconds, margins, color=style.GENERATOR, label="sequences of the distribution")
    axes.axhline(
        at_corner, color=style.CANDIDATE, ls="--", label="corner with $c_1$ and $c_2$ least"
    )
    axes.set(xlabel="second coefficient $c_2$", ylabel=r"margin $\kappa$")
    axes.set(xticks=np.linspace(seconds[0], seconds[-1], 5))
    style.legend_below(figure)
    return figure
