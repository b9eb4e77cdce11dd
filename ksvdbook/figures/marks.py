"""Marks that the figures of several chapters draw."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from ksvdbook.figures import style
from ksvdbook.figures.arrays import unit_vectors
from ksvdlib import Certificate
from ksvdlib._types import Array

CONCENTRATION: dict[str, Any] = {"color": style.INK, "ls": ":", "label": r"$r_\mathrm{c}$"}
WORST_CASE: dict[str, Any] = {"color": style.THEORY, "ls": "-.", "label": r"$r_\mathrm{w}$"}


def unit_circle(axes: Axes, **line: Any) -> None:
    axes.plot(*unit_vectors(np.linspace(0, 360, 121)), color=style.PALE, **line)


def plane(axes: Axes, reach: float = 1.25) -> None:
    """Set `axes` up as the plane of the signals, with the unit circle."""
    unit_circle(axes, linewidth=1, zorder=0)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set(xlabel="first coordinate", ylabel="second coordinate")
    axes.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])


def atom_lines(axes: Axes, atoms: ArrayLike, reach: float = 1.2, **line: Any) -> None:
    """Draw planar atoms as lines through the origin, since an atom's sign does not matter."""
    ends = reach * np.asarray(atoms)
    segments(axes, -ends, ends, **line)


def segments(axes: Axes, starts: Array, ends: Array, **line: Any) -> None:
    """Join each column of `starts` to that of `ends`, with one artist for them all."""
    axes.plot(*np.stack([starts, ends, np.nan * ends], axis=2).reshape(2, -1), **line)


def arrows(
    axes: Axes, tips: ArrayLike, colour: str, tails: ArrayLike = 0, width: float = 1.8
) -> None:
    """Draw an arrow to each column of `tips`, from the origin unless `tails` are given."""
    arrow = {"arrowstyle": "-|>", "color": colour, "linewidth": width, "shrinkA": 0, "shrinkB": 0}
    for tip, tail in zip(*(ends.T for ends in np.broadcast_arrays(tips, tails)), strict=True):
        axes.annotate("", tuple(tip), tuple(tail), arrowprops=arrow)


def level(axes: Axes, height: float) -> None:
    """Rule a line across `axes`, against which to read a curve."""
    axes.axhline(height, color=style.GREY, linewidth=1)


def radii(axes: Axes, certificate: Certificate) -> None:
    """Mark both radii on an axis of distances, if the theorems give them."""
    if certificate.concentration_radius and certificate.worst_case_radius:
        axes.axvline(certificate.concentration_radius, linewidth=1.5, **CONCENTRATION)
        axes.axvline(certificate.worst_case_radius, linewidth=1.5, **WORST_CASE)


def spread_band(axes: Axes, sizes: ArrayLike, runs: Array) -> None:
    """Draw the mean and the central 90 % of `runs`, which has a row for each size."""
    low, high = np.quantile(runs, [0.05, 0.95], axis=1)
    axes.fill_between(
        sizes, low, high, color=style.CANDIDATE, alpha=0.2, lw=0, label="90 % of runs"
    )
    axes.semilogx(sizes, runs.mean(axis=1), "o-", color=style.CANDIDATE, label="mean of runs")


def only_ticks(axis: Axis, places: ArrayLike, labels: Sequence[str]) -> None:
    """Give a logarithmic axis these ticks, and no minor ones."""
    axis.set_ticks(places, labels)
    axis.set_ticks([], minor=True)


def mosaic(axes: Axes, dictionary: Array, columns: int, gap: int = 1) -> None:
    """Draw each atom as a square patch, in rows of `columns` that lie `gap` pixels apart."""
    side = isqrt(len(dictionary))
    tiles = (dictionary / abs(dictionary).max(axis=0)).T.reshape(-1, columns, side, side)
    framed = np.pad(tiles, [(0, 0), (0, 0), (0, gap), (0, gap)], constant_values=np.nan)
    sheet = framed.transpose(0, 2, 1, 3).reshape(-1, columns * (side + gap))
    greys = colormaps["gray"].with_extremes(bad="white")
    axes.imshow(sheet, cmap=greys, vmin=-1, vmax=1, interpolation="nearest")
    axes.set_axis_off()
