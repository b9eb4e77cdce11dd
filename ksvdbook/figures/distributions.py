"""Figures of Section 3.2: symmetric measures, and Theorem 3.3 with and without its hypotheses."""

from collections.abc import Callable
from itertools import permutations, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdbook.notebook import random_generator
from ksvdlib._types import Array

_LINES = kl.planar(3)
_TANGENTS = np.array([-_LINES[1], _LINES[0]])
DIRECTIONS = {
    "all three turn": _TANGENTS,
    "one turns": _TANGENTS * [1, 0, 0],
    "two turn towards each other": _TANGENTS * [1, -1, 0],
}
"""Velocities of the atoms of three lines in the plane."""

# Rows: right, up and towards the viewer, who looks into the positive octant.
_CAMERA = kl.normalize_atoms(np.transpose([[-3, 4, 0], [-8, -6, 20], [4, 3, 2.5]])).T


def symmetric_measure(low: float, high: float) -> Figure:
    """Draw geometric decay with a ratio in [low, high], on the sphere and term by term."""
    law = kl.geometric_decay(3, low, high)
    figure, (globe, terms) = style.canvas(
        f"Left: random coefficient vectors on the unit sphere, in the same pattern around each "
        f"axis. Right: their sorted magnitudes, which decay by a ratio from {low:g} to {high:g}.",
        columns=2,
        width_ratios=(3, 2),
    )
    _draw_globe(globe)
    points = _on_the_near_side(kl.sample_coefficients(3, law, 2500, rng=random_generator(1)))
    size = 2.5 if low < high else 6
    globe.plot(*points, ".", color=style.GENERATOR, markersize=size, label="draws")

    terms.plot([1, 2, 3], law.sample(25, rng=random_generator(1)), color=style.SKY, linewidth=0.7)
    roots = np.sqrt(np.asarray(law.mean_squares))
    terms.plot([1, 2, 3], roots, "s--", color=style.INK, lw=1.5, label="root mean square")
    terms.set(xlabel="index $k$", ylabel="magnitude $c_k$", xticks=[1, 2, 3], ylim=(-0.03, 1.03))
    return style.with_legend(figure)


def along_a_path(
    criterion: Callable[[Array], float], phi: Array, law: kl.CoefficientDistribution, direction: str
) -> Figure:
    """Draw F and F° on a path from `phi` at S = 1, and the gain as a share of the loss."""
    distances = np.append(np.geomspace(3e-4, 0.1, 20, endpoint=False), np.linspace(0.1, 1, 46))
    path = sweeps.away_from(phi, distances, DIRECTIONS[direction])
    start, best, oracle = sweeps.walk(path, phi, law, 1, criterion)
    certificate = kl.certify(phi, law, 1)
    verdict = f"(35) holds with κ = {certificate.margin:.3f}"
    figure, (values, share) = style.canvas(
        f"Left: the criterion and the oracle objective fall together as the dictionary moves, "
        f"and then part. Right: the gain over the loss, on a logarithmic scale of distance. "
        f"Condition {verdict}.",
        columns=2,
        height=3.9,
    )
    figure.suptitle(verdict, fontsize="medium")
    values.plot(distances, start + best, color=style.GENERATOR, label="$F$")
    values.plot(distances, start + oracle, "--", color=style.CANDIDATE, label=r"$F^\circ$")
    values.set(xlim=(0, 1), ylim=(0.6, 1), ylabel=r"value at $\Psi$")
    marks.level(share, 1)
    share.plot(distances, (oracle - best) / oracle, color=style.PURPLE)
    share.set(xscale="log", xlim=(distances[0], 1), ylim=(-0.05, 1.1), ylabel="gain over loss")
    for axes in (values, share):
        axes.set_xlabel(r"distance $\varepsilon$")
        marks.radii(axes, certificate)
    return style.with_legend(figure, columns=4)


def not_tight(turns: Array, values: Array) -> Figure:
    """Draw F as the two atoms of an oblique basis each turn inwards by `turns` radians."""
    degrees, top = np.degrees(turns), values.argmax()
    figure, axes = style.canvas(
        f"The criterion against the angle by which each atom turns inwards. It has a positive "
        f"slope at the generating basis, and its maximum near {degrees[top]:.1f} degrees.",
        height=3.0,
    )
    axes.plot(degrees, values, color=style.GENERATOR)
    start = np.interp(0, turns, values)
    axes.plot(0, start, "o", color=style.INK, markersize=8, label=r"generating basis $\Phi$")
    axes.plot(degrees[top], values[top], "^", color=style.CANDIDATE, ms=9, label="maximum")
    axes.set(xlabel=r"inward turn $\theta$ of each atom, in degrees", ylabel=r"$F(\Psi)$")
    return style.with_legend(figure)


def vanishing_margin(exponent: float, criterion: Callable[[float], float]) -> Figure:
    """Draw the signals' angles for the law with this `exponent`, and F against the basis's turn."""
    turns = np.linspace(-10, 10, 41)
    change = np.array([criterion(turn) for turn in np.radians(turns)]) - criterion(0)
    shape = "a peak" if exponent > 1 else "a valley" if exponent < 1 else "a level line"
    figure, (spread, graph) = style.canvas(
        f"Left: how the signals' angles are spread between two atoms, with the tie at 45 degrees. "
        f"Right: the criterion as the basis turns. For the exponent {exponent:g} it is {shape}.",
        columns=2,
    )
    edges = np.linspace(0, 90, 31)
    shares = abs(np.diff(abs(edges / 45 - 1) ** exponent)) / 2
    spread.stairs(shares / shares.mean(), edges, fill=True, color=style.SKY)
    spread.axvline(45, color=style.INK, linestyle=":", linewidth=1.5, label="tie")
    spread.set(xlim=(0, 90), ylim=(0, 8), xticks=[0, 45, 90])
    spread.set(xlabel="angle of the signal, in degrees", ylabel="density, over the uniform one")
    marks.level(graph, 0)
    graph.plot(turns, change, color=style.GENERATOR)
    graph.plot(0, 0, "o", color=style.INK, markersize=7, label=r"generating basis $\Phi$")
    graph.set(ylim=(-0.03, 0.09), xlabel=r"turn $\theta$, in degrees")
    graph.set_ylabel(r"$F(\Psi) - F(\Phi)$")
    return style.with_legend(figure)


def _draw_globe(axes: Axes) -> None:
    """Draw the sphere's outline, its axes, and the arcs on which the two largest entries tie."""
    marks.unit_circle(axes, linewidth=1.5)
    edge = kl.normalize_atoms([np.ones(41), np.ones(41), np.linspace(-1, 1, 41)])
    arcs = [
        np.column_stack([_on_the_near_side(np.diag(signs) @ edge[list(order)]), [np.nan] * 2])
        for order, signs in product(permutations(range(3)), product((1, -1), repeat=3))
    ]
    axes.plot(*np.hstack(arcs), color=style.GREY, linewidth=1, label="ties")
    for number, (across, up) in enumerate(_CAMERA[:2].T, 1):
        reach = 1.17 / np.hypot(across, up)
        axes.annotate(
            f"$x_{number}$",
            (across, up),
            (reach * across, reach * up),
            ha="center",
            va="center",
            arrowprops={"arrowstyle": "-", "color": style.INK, "shrinkB": 0},
        )
    axes.set(xlim=(-1.2, 1.2), ylim=(-1.1, 1.25), aspect="equal")
    axes.set_axis_off()


def _on_the_near_side(points: Array) -> Array:
    """Return the points' places on the page, which are NaN for those that the sphere hides."""
    seen = _CAMERA @ points
    return np.where(seen[2] >= 0, seen[:2], np.nan)
