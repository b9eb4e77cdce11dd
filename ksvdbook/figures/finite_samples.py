"""Figures of Section 4: the shell of Theorem 4.1, its two bounds, and the true constant."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

import ksvdlib as kl
from ksvdbook.figures import marks, style
from ksvdbook.sweeps import criterion_by_angles
from ksvdlib._types import Array
from ksvdlib.theory.sample_sizes import Bound

_BOUND_LINES: dict[Bound, dict[str, Any]] = {
    "centred": {"color": style.THEORY, "label": "centred bound"},
    "direct": {"color": style.PURPLE, "linestyle": "--", "label": "direct bound"},
}


def fence(signals: Array, radius: float) -> Figure:
    """Draw the bases near the identity that score at least as well on `signals`, and the shell."""
    figure, axes = style.canvas(
        f"Level curves of the criterion of {signals.shape[1]} signals over the turns of two atoms. "
        "A shaded region, where it is at least its value at the generating basis, touches the "
        "centre of a square, the shell. With many signals the region lies well inside the square.",
        height=4.2,
    )
    turns = np.linspace(-0.25, 0.25, 101)
    values = criterion_by_angles(signals, turns, np.pi / 2 + turns)
    gain, degrees = values.T - kl.criterion(np.eye(2), signals, 1), np.degrees(turns)
    axes.contour(degrees, degrees, gain, 8, colors=style.PALE, linewidths=1, linestyles="solid")
    axes.contourf(degrees, degrees, gain, [0, 1], colors=[style.ORANGE], alpha=0.5)
    axes.fill([], [], color=style.ORANGE, alpha=0.5, label=r"$F_N(\Psi) \geq F_N(\Phi)$")

    corner = kl.perturb(np.eye(2), radius, direction=[[0, 1], [1, 0]])
    square = np.degrees(np.arcsin(corner[1, 0])) * np.array([[1, 1, -1, -1, 1], [1, -1, -1, 1, 1]])
    axes.plot(*square, color=style.THEORY, label="shell")
    axes.plot(0, 0, "o", color=style.GENERATOR, label=r"$\Phi$")
    best = degrees[list(np.unravel_index(values.argmax(), values.shape))]
    axes.plot(*best, "x", color=style.CANDIDATE, markersize=7, mew=2, label="best in the picture")
    axes.set(xlabel="turn of the first atom (degrees)", ylabel="turn of the second atom (degrees)")
    axes.set(aspect="equal", xticks=[-10, -5, 0, 5, 10], yticks=[-10, -5, 0, 5, 10])
    return style.with_legend(figure, columns=4)


def needed(
    frame: Array, decay: Array, noise_bound: float, radius: float, sizes: Array, distances: Array
) -> Figure:
    """Draw both bounds at S = 1 beside K-SVD's `distances`, which have a row for each size."""
    figure, (chance, demand) = style.canvas(
        f"Left: the chance of no local maximum within {radius:.2f}, against the number of signals. "
        "K-SVD's measured rate falls to zero over five powers of ten before the centred bound, "
        "and the direct bound falls later still. Right: the signals needed against the radius; "
        "the centred bound is parallel to the measurements and the direct bound is steeper.",
        columns=2,
    )
    report, radii = kl.certify(frame, decay, 1, noise_bound), np.geomspace(0.015, 0.11, 12)
    for bound, line in _BOUND_LINES.items():
        counts = np.r_[10, report.samples_needed(radius, bound=bound) * np.linspace(0.97, 1.02, 9)]
        counts = np.append(counts, 1e14)
        logs = [
            kl.log_failure_bound(frame, decay, 1, radius, count, noise_bound, bound=bound)
            for count in counts
        ]
        chance.semilogx(counts, np.exp(np.clip(logs, -50, 0)), **line)
        demand.loglog(radii, [report.samples_needed(r, bound=bound) for r in radii], **line)
    chance.plot(sizes, np.mean(distances >= radius, axis=1), "o-", color=style.CANDIDATE)
    chance.set(xlabel="signals $N$", ylabel="chance of failure", xlim=(10, 1e14))
    chance.set_xticks([1e2, 1e5, 1e8, 1e11, 1e14])

    reached = np.quantile(distances, 0.99, axis=1)
    demand.plot(reached, sizes, "o-", color=style.CANDIDATE, label="K-SVD, measured")
    demand.axvline(radius, color=style.GREY, linewidth=1, linestyle=":")
    demand.set(xlabel=r"radius $\varepsilon$", ylabel="signals for failure 0.01")
    demand.set(xlim=(0.014, 0.12), ylim=(10, 1e14), yticks=[1e2, 1e5, 1e8, 1e11, 1e14])
    demand.set_xticks([0.02, 0.05, 0.1], ["0.02", "0.05", "0.1"])
    demand.minorticks_off()
    return style.with_legend(figure)


def central_limit(sizes: Array, scaled: Array, constant: float) -> Figure:
    """Draw the `scaled` squared errors, a row of runs for each size, beside their limiting mean."""
    figure, axes = style.canvas(
        "The squared error of K-SVD times the number of signals, against that number. Its mean "
        f"settles on the constant {constant:.3f}, inside a band of runs that does not narrow.",
        height=3.3,
    )
    marks.spread_band(axes, sizes, scaled)
    axes.axhline(constant, color=style.THEORY, linestyle="--", label=r"limit $C_\infty$")
    axes.set(xlabel="signals $N$", ylabel=r"$N\,\|\Psi_N - \Phi\|_F^2$", ylim=(0, None))
    return style.with_legend(figure)
