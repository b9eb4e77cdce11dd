"""Figures of Chapter 6: a map of verdicts, and the margin against a corner of its bounds."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdlib._types import Array

_VERDICTS: dict[str, dict] = {
    "identifiable": {"marker": "o", "color": style.SKY},
    "not identifiable": {"marker": "s", "color": style.ORANGE},
    "undecided": {"marker": "h", "color": style.PALE},
}


def verdict_map(frame: Callable[[float], Array], noise_bound: float) -> Figure:
    """Draw the verdict and row at S = 1 for each ``frame(angle)`` and each second coefficient."""
    angles, ratios = np.arange(30, 91, 5), np.linspace(0, 1, 11)
    frames = [frame(angle) for angle in np.radians(angles)]
    verdicts, rules = sweeps.verdicts_by_ratio(frames, ratios, noise_bound)
    counts = ", ".join(f"{np.sum(verdicts == verdict)} {verdict}" for verdict in _VERDICTS)
    figure, axes = style.canvas(
        f"A grid of verdicts over the frame's angle and the second coefficient, with noise bound "
        f"{noise_bound:.2f}: {counts}. Undecided cells spread down from the top row.",
        height=4.6,
    )
    cells = np.array(np.meshgrid(angles, ratios, indexing="ij"))
    for verdict, look in _VERDICTS.items():
        axes.plot(*cells[:, verdicts == verdict], ls="", ms=17, label=verdict, **look)
    for rule in kl.Rule:  # One set of markers for each is much quicker than a text for each cell.
        axes.plot(*cells[:, rules == rule], ls="", marker=f"${rule}$", ms=8, mew=0, color=style.INK)
    axes.set(xlabel=r"angle $\theta$ (degrees)", ylabel="ratio $c_2/c_1$")
    axes.set(xlim=(27, 93), ylim=(-0.07, 1.07))
    return style.with_legend(figure)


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
    return style.with_legend(figure)
