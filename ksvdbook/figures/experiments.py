"""Figures of Section 5.1: the paper's three figures, their limits, and random starts."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

import ksvdlib as kl
from ksvdbook.figures import marks, style
from ksvdbook.figures.arrays import standard_errors
from ksvdbook.sweeps import criterion_by_angles
from ksvdlib._types import Array


def landscape(signals: Array, basis: Array, learned: Array) -> Figure:
    """Draw Figure 1: the criterion over the angles of two atoms, with both bases marked."""
    figure, axes = style.canvas(
        f"The criterion of {signals.shape[1]} signals over the angles of two atoms. It has a "
        "valley along the diagonal and two peaks that mirror each other. The learned basis marks "
        "each peak; the generating basis is at the peak only if it is orthogonal.",
        height=4.6,
    )
    degrees = np.linspace(-45, 135, 61)
    values = criterion_by_angles(signals, np.radians(degrees), np.radians(degrees))
    filled = axes.contourf(degrees, degrees, values, np.linspace(0.5, 0.95, 19), extend="both")
    axes.contour(degrees, degrees, values, filled.levels, colors=style.INK, linewidths=0.2)
    figure.colorbar(filled, label="criterion $F_N$", ticks=np.linspace(0.5, 0.9, 5))
    for atoms, marker, colour, label in [
        (basis, "o", style.GENERATOR, "generating basis"),
        (learned, "x", style.CANDIDATE, "learned basis"),
    ]:
        angles = np.degrees(np.arctan2(atoms[1], atoms[0]))
        axes.plot(angles, angles[::-1], marker, color=colour, mfc="none", mew=2, ms=9, label=label)
    ticks = [-45, 0, 45, 90, 135]
    axes.set(xlabel="angle of the first atom (degrees)", xticks=ticks, aspect="equal")
    axes.set(ylabel="angle of the second atom (degrees)", yticks=ticks)
    return style.with_legend(figure)


def signal_sets(
    coefficients: Array, angles: Array, learned: Array, found: Array, limits: Array
) -> Figure:
    """Draw Figure 2: each basis with its signals, the `learned` basis and its limit, in degrees."""
    figure, panels = style.canvas(
        f"Four sets of {coefficients.shape[1]} signals in the plane, from bases of decreasing "
        "angle. The orthogonal basis is recovered. For the others the learned atoms lie closer "
        "together than the generating ones, and near the predicted limit.",
        rows=2,
        columns=2,
        height=6.6,
        sharex=True,
        sharey=True,
    )
    for axes, angle, atoms, result, limit in zip(
        panels.flat, angles, learned, found, limits, strict=True
    ):
        basis = kl.oblique_basis(np.radians(angle))
        marks.plane(axes, reach=1.35)
        axes.plot(*basis @ coefficients, ".", color=style.GREY, markersize=3, label="signals")
        marks.atom_lines(axes, basis, 1.35, color=style.GENERATOR, lw=1.5, label="generating")
        marks.atom_lines(axes, atoms, 1.35, color=style.CANDIDATE, ls="--", lw=1.5, label="learned")
        ends = 1.28 * kl.oblique_basis(np.radians(limit))
        axes.plot(*np.hstack([ends, -ends]), "D", color=style.THEORY, zorder=1, label="limit")
        axes.set_title(rf"$\theta$ = {angle:.0f}°, learned {result:.1f}°")
        axes.label_outer()
    return style.with_legend(figure, columns=4)


def angle_limits(
    sizes: ArrayLike, angles: Array, found: Array, law: kl.CoefficientDistribution
) -> Figure:
    """Draw the learned angles, indexed by size, basis and run, beside their limits, in degrees."""
    figure, (growth, bias) = style.canvas(
        "Left: the learned angle against the number of signals for four bases; each band of runs "
        "narrows on its limit. Right: the generating angle less the learned one, against the "
        "generating angle; the measurements lie on an arch that vanishes at 0 and 90 degrees.",
        columns=2,
        height=3.9,
    )
    grid = np.arange(1, 91)
    limits = np.degrees([kl.oblique_angle_limit(angle, law) for angle in np.radians(grid)])
    for angle, runs in zip(angles, found.swapaxes(0, 1), strict=True):
        marks.spread_band(growth, sizes, runs)
        growth.axhline(np.interp(angle, grid, limits), color=style.THEORY, linestyle="--")
    growth.set(xlabel="signals $N$", ylabel="learned angle (degrees)")

    gaps = angles[:, None] - found[-1]
    reach = abs(np.quantile(gaps, [0.05, 0.95], axis=1) - gaps.mean(axis=1))
    bias.plot(grid, grid - limits, "--", color=style.THEORY, label="limit")
    bias.errorbar(angles, gaps.mean(axis=1), reach, fmt="o", color=style.CANDIDATE, capsize=3)
    bias.set(xlabel=r"generating angle $\theta$ (degrees)", xticks=[0, 30, 60, 90])
    bias.set(ylabel="shrinkage (degrees)")
    return style.with_legend(figure)


def error_decay(sizes: Array, oracle: Array, random: Array, limits: Array) -> Figure:
    """Draw Figure 3. Errors are indexed by panel, size and run, and `limits` by the first two."""
    figure, panels = style.canvas(
        "Two measures of K-SVD's error against the number of signals, on logarithmic axes. From "
        "the generating dictionary both follow the predicted line of slope minus one half. Random "
        "starts almost always coincide with them if near-duplicate atoms are replaced; otherwise "
        "many runs keep a large error at every size.",
        columns=2,
        height=4.0,
    )
    from_oracle = {"mfc": "none", "ms": 8, "label": "oracle start"}
    from_random = {"mew": 1.5, "label": "random start"}
    for axes, near, far, limit in zip(panels, oracle, random, limits, strict=True):
        axes.loglog(sizes / 1.1, near, ".", color=style.GENERATOR, markersize=3, alpha=0.6)
        axes.plot(sizes * 1.1, far, ".", color=style.CANDIDATE, markersize=3, alpha=0.6)
        axes.plot(sizes, limit, "--", color=style.THEORY, zorder=1, label="central limit")
        axes.plot(sizes, near.mean(axis=1), "o", color=style.GENERATOR, **from_oracle)
        axes.plot(sizes, far.mean(axis=1), "x", color=style.CANDIDATE, **from_random)
        axes.set(xlabel="signals $N$", ylim=(limit[-1] / 2, limit[-1] * 600))
    panels[0].set(title="(a)", ylabel=r"$d(\Phi, \Psi)$")
    panels[1].set(title="(b)", ylabel=r"$\|\Psi - \Phi\|_F \,/\, \sqrt{dK^3}$")
    return style.with_legend(figure)


def success_rates(successes: Mapping[tuple[str, str], Array]) -> Figure:
    """Draw how often random starts succeed, from the runs of each kind of start and rule."""
    figure, axes = style.canvas(
        "Bars of the share of random starts that reach the oracle's answer. It is nearly all of "
        "them when near-duplicate atoms are replaced, and about half or fewer when they are not.",
        height=3.2,
    )
    starts, rules = (list(dict.fromkeys(names)) for names in zip(*successes, strict=True))
    looks = [(-0.2, style.CANDIDATE, ""), (0.2, style.SKY, "//")]
    for start, (shift, colour, hatch) in zip(starts, looks, strict=True):
        runs = 100.0 * np.array([successes[start, rule] for rule in rules])
        bars = axes.barh(
            np.arange(len(rules)) + shift,
            runs.mean(axis=1),
            height=0.36,
            xerr=standard_errors(runs),
            color=colour,
            hatch=hatch,
            edgecolor="white",
            label=f"start from {start}",
        )
        axes.bar_label(bars, fmt="%.0f", padding=3)
    axes.set_yticks(range(len(rules)), [rule.replace(" and ", " and\n") for rule in rules])
    axes.set(xlabel="runs that reach the oracle's answer (%)", ylabel="atoms replaced")
    axes.set(xlim=(0, 108), ylim=(len(rules) - 0.5, -0.5))
    return style.with_legend(figure)
