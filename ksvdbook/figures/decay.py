"""Figures of Section 3.1: the margin, the tail bound, and Theorem 3.1's two radii."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Wedge

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdbook.notebook import random_generator
from ksvdlib._types import Array

DIRECTIONS = ("last atom towards the first", "all turn the same way", "random")


def margin_in_the_plane(ratio: float) -> Figure:
    """Draw the signals that the first of three lines leads, and where that line responds best."""
    phi, c = kl.planar(3), sweeps.two_coefficients(ratio)
    ratios = np.linspace(0, 1, 21)
    kappa, *margins = sweeps.margins_by_ratio(phi, [ratio, *ratios])
    figure, (plane, graph) = style.canvas(
        f"Left: three lines in the plane, a shaded wedge around the first, and the signals that "
        f"it leads. Right: the margin falls as the second coefficient grows, and crosses zero at "
        f"one half. At {ratio:.1f} it is {kappa:.3f}.",
        columns=2,
    )
    marks.plane(plane, reach=1.4)
    for middle in (0, 180):
        wedge = Wedge((0, 0), 1.4, middle - 30, middle + 30, color=style.SKY, alpha=0.25, lw=0)
        plane.add_patch(wedge).set_label(r"$\phi_1$ responds best")
    marks.atom_lines(plane, phi, color=style.GENERATOR, label="atoms")
    for number, atom in enumerate(phi.T, 1):
        plane.annotate(rf"$\phi_{number}$", 1.33 * atom, ha="center", va="center")
    led = c[0] * phi[:, :1] + c[1] * np.hstack([phi[:, 1:], -phi[:, 1:]])
    plane.plot(*np.hstack([led, -led]), "s", color=style.INK, label=r"signals led by $\phi_1$")

    marks.level(graph, 0)
    graph.plot(ratios, margins, color=style.THEORY)
    graph.plot(ratio, kappa, "o", color=style.CANDIDATE, markersize=9)
    graph.set(xlabel="$c_2 / c_1$", ylabel=r"margin $\kappa$")
    graph.set_title(f"(7) {'holds' if kappa > 0 else 'fails'}: κ = {kappa:.3f}".replace("-", "−"))
    return style.with_legend(figure)


def tail(levels: Array, exact: Array, bound: Array) -> Figure:
    """Draw the exact tail probabilities of a signed sum, and the bound of Corollary 3.2."""
    verdict = "stays under" if (exact <= bound).all() else "rises above"
    figure, axes = style.canvas(
        f"The probability that a signed sum is longer than t, on a logarithmic scale. This "
        f"staircase {verdict} the smooth bound, and ends at t = {levels[exact > 0][-1]:.1f}.",
        height=3.4,
    )
    axes.plot(levels, exact, color=style.GENERATOR, drawstyle="steps-mid", label="exact")
    axes.plot(levels, bound, "--", color=style.THEORY, label="bound of Corollary 3.2")
    axes.set(yscale="log", xlim=(0, levels[-1]), ylim=(1e-5, 3))
    axes.set(xlabel=r"level $t$, with $\tau = 1$", ylabel=r"probability that $\|w\| > t$")
    return style.with_legend(figure)


def along_a_path(phi: Array, sparsity: int, tail_term: float, direction: str) -> Figure:
    """Draw F and F° on a path from `phi`, for S equal coefficients and one `tail_term`."""
    c = np.append(np.ones(sparsity), tail_term)
    c /= np.linalg.norm(c)
    distances = np.append(np.geomspace(5e-4, 0.05, 10, endpoint=False), np.linspace(0.05, 1, 39))
    path = sweeps.away_from(phi, distances, _heading(phi, direction))
    _, best, oracle = sweeps.walk(path, phi, c, sparsity)
    certificate = kl.certify(phi, c, sparsity)
    worst_case, concentration = certificate.worst_case_radius, certificate.concentration_radius
    verdict = "(7) fails, and the theorem gives no radius"
    if worst_case and concentration:
        verdict = f"(7) holds: the radii are {concentration:.2g} and {worst_case:.2g}"
    figure, (plain, scaled) = style.canvas(
        f"The criterion and the oracle objective against the distance from the generating frame, "
        f"as they are and divided by the squared distance. Condition {verdict}.",
        columns=2,
        height=3.9,
    )
    figure.suptitle(verdict, fontsize="medium")
    for axes, divisor in ((plain, 1.0), (scaled, distances**2)):
        marks.level(axes, 0)
        axes.plot(distances, best / divisor, color=style.GENERATOR, label="$F$")
        axes.plot(distances, oracle / divisor, "--", color=style.CANDIDATE, label=r"$F^\circ$")
        marks.radii(axes, certificate)
        axes.set_xlabel(r"distance $\varepsilon$")
    plain.set(xlim=(0, 1), ylim=(-0.3, 0.1), ylabel=r"value at $\Psi$, minus $F(\Phi)$")
    scaled.set(xscale="log", xlim=(distances[0], 1), ylim=(-1.05, 0.35))
    scaled.set_ylabel(r"the same, over $\varepsilon^2$")
    return style.with_legend(figure, columns=4)


def which_radius(redundancies: Array, ratios: Array) -> Figure:
    """Draw the ratio of the two radii against the redundancy."""
    crossing = redundancies[ratios >= 1][0]
    figure, axes = style.canvas(
        f"The concentration radius over the worst-case radius, for lines in the plane. The ratio "
        f"grows slowly with the redundancy, and passes 1 at a redundancy of {crossing:g}.",
        height=2.9,
    )
    marks.level(axes, 1)
    axes.plot(redundancies, ratios)
    axes.text(2, 1.05, "concentration radius is larger", va="bottom")
    axes.text(redundancies[-1], 0.93, "worst-case radius is larger", ha="right", va="top")
    axes.set(xlabel="redundancy $A$", ylabel=r"$r_\mathrm{c} / r_\mathrm{w}$")
    axes.set(xlim=(0, redundancies[-1]), ylim=(0, 1.5))
    return figure


def slack(ratios: Array, worst_case: Array, concentration: Array) -> Figure:
    """Draw by what factor each radius falls short of a dictionary that is as good as Φ."""
    figure, axes = style.canvas(
        "The slack of both radii against the ratio of the two coefficients. Towards a tie, that of "
        "the worst-case radius falls to the square root of 2, and that of the concentration "
        "radius first falls and then rises.",
        height=3.3,
    )
    axes.plot(ratios, concentration, ":", color=style.INK, label=r"over $r_\mathrm{c}$")
    axes.plot(ratios, worst_case, "-.", color=style.THEORY, label=r"over $r_\mathrm{w}$")
    axes.axhline(np.sqrt(2), color=style.GREY, linewidth=1, label=r"$\sqrt{2}$")
    axes.set(xlabel="$c_2 / c_1$", ylabel="distance of the rotation,\nover the radius")
    axes.set_ylim(bottom=0)
    return style.with_legend(figure)


def _heading(phi: Array, direction: str) -> Array:
    """Return the velocity of each atom, for one of the `DIRECTIONS`."""
    tilt, turn = np.zeros((2, *phi.shape))
    tilt[:, -1] = phi[:, 0]
    turn[:2] = -phi[1], phi[0]
    headings = tilt, turn, random_generator(1).standard_normal(phi.shape)
    return dict(zip(DIRECTIONS, headings, strict=True))[direction]
