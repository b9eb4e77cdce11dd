"""Figures of Section 7.7: K-SVD stuck, its escape, and how often every atom is found."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ksvdbook.figures import marks, style
from ksvdlib._types import Array, Indices


def stuck(signals: Array, phi: Array, psi: Array) -> Figure:
    """Draw the local minimum."""
    figure, plane = style.canvas(
        "Signals round three lines. Two learned atoms lie on either side of the horizontal line, "
        "and the third lies halfway between the other two lines.",
        height=3.4,
    )
    _in_the_plane(plane, signals, phi, psi)
    return style.with_legend(figure)


def stage(signals: Array, phi: Array, psi: Array, errors: Mapping[str, float], name: str) -> Figure:
    """Draw the atoms at one stage of the escape, and the error at every stage."""
    figure, (plane, bars) = style.canvas(
        f"Left: signals round three lines, and {psi.shape[1]} learned atoms at the stage '{name}'. "
        f"Right: the error at each stage, which at this one is {errors[name]:.0%} of the energy.",
        columns=2,
    )
    _in_the_plane(plane, signals, phi, psi)
    colours = [style.CANDIDATE if each == name else style.PALE for each in errors]
    bars.barh(list(errors), list(errors.values()), color=colours)
    bars.set(xlabel="energy left unexplained", ylabel="stage", ylim=(len(errors) - 0.5, -0.5))
    bars.set_xticks([0, 0.05, 0.1])
    bars.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return style.with_legend(figure)


def histories(runs: Mapping[str, Sequence[Sequence[int]]]) -> Figure:
    """Draw the atoms found after each iteration, with a panel for each method."""
    figure, row = style.canvas(
        "Atoms found against the iteration. Most runs of ksvd, on the left, level off below 50. "
        "The runs of learn, on the right, climb to 50.",
        columns=2,
        height=3.2,
        sharex=True,
        sharey=True,
    )
    for axes, (name, counts) in zip(row, runs.items(), strict=True):
        for run in counts:
            steps = np.arange(1, len(run) + 1)
            axes.plot(steps, run, color=style.CANDIDATE, lw=1, alpha=0.35)
            axes.plot(steps[-1], run[-1], "o", color=style.INK, markersize=3)
        complete = sum(run[-1] == 50 for run in counts)
        axes.set(title=f"{name}: all 50 in {complete} of {len(counts)} runs", xlabel="iteration")
    row[0].set(ylabel="atoms found", ylim=(30, 51), yticks=range(30, 51, 5))
    return figure


def recovery_map(counts: Indices, sizes: Sequence[int], levels: Sequence[int]) -> Figure:
    """Draw how many of ten runs found every atom, for each method, noise level and sample size."""
    figure, row = style.canvas(
        "Three tables of complete recoveries over the number of signals and the noise. For ksvd "
        "the counts are low everywhere. For learn, as for K-SVD started at the truth, they are "
        "near ten where the signals are many and clean, and zero where they are few or noisy.",
        columns=3,
        height=2.9,
        sharey=True,
    )
    titles = "ksvd", "learn", "ksvd from the truth"
    for axes, table, title in zip(row, counts, titles, strict=True):
        axes.imshow(table, vmin=0, vmax=10, cmap="Blues", origin="lower", aspect="auto")
        for (i, j), count in np.ndenumerate(table):
            axes.text(j, i, count, ha="center", va="center", c="white" if count > 6 else style.INK)
        axes.set_xticks(range(len(sizes)), sizes)
        axes.set(title=title, xlabel="signals $N$")
    row[0].set_yticks(range(len(levels)), levels)
    row[0].set_ylabel("signal-to-noise ratio, dB")
    return figure


def _in_the_plane(axes: Axes, signals: Array, phi: Array, psi: Array) -> None:
    marks.plane(axes, reach=1.45)
    axes.plot(*signals, ".", color=style.GREY, markersize=2, label="signals")
    marks.atom_lines(axes, phi, 1.4, color=style.GENERATOR, ls="--", lw=1.2, label="true atoms")
    marks.atom_lines(axes, psi, 1.4, color=style.CANDIDATE, label="learned atoms")
