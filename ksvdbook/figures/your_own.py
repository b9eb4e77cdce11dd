"""Figures of Chapter 8. They take a fit of any size."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

import ksvdlib as kl
from ksvdbook.figures import marks, style
from ksvdlib._types import Array, Mask


def diagnosis(report: kl.Diagnosis) -> Figure:
    """Draw how closely each atom came back, and the held-out error beside the Gaussian one."""
    back, sparsity = report.reproduced, report.sparsity
    figure, (atoms, errors) = style.canvas(
        f"Left: each atom's distance from its match against its energy; {back.sum()} of "
        f"{len(back)} came back. Right: with {sparsity} atoms the held-out error is "
        f"{report.held_out[sparsity]:.0%}, and {report.gaussian[sparsity]:.0%} on Gaussian data.",
        columns=2,
    )
    for chosen, look, colour, label in (
        (back, "o", style.GENERATOR, "came back"),
        (~back, "x", style.CANDIDATE, "did not"),
    ):
        atoms.plot(report.energies[chosen], report.distances[chosen], look, c=colour, label=label)
    atoms.set(xlabel="atom's share of the energy", ylabel="distance from its match")
    atoms.set(xlim=report.energies.max() * np.array([-0.05, 1.08]), ylim=(-0.05, 1.45))
    atoms.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    atoms.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    errors.plot(report.held_out, "s-", color=style.INK, label="these signals")
    errors.plot(report.gaussian, "--", color=style.ORANGE, label="Gaussian signals")
    errors.set(xlabel="atoms for each signal", ylabel="held-out error", ylim=(0, 1.05))
    errors.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    errors.yaxis.set_major_formatter(PercentFormatter(1))
    return style.with_legend(figure, columns=4)


def atom(dictionary: Array, report: kl.Diagnosis, index: int) -> Figure:
    """Draw one atom's entries, under what the diagnosis says of it."""
    back = report.reproduced[index]
    verdict = f"came back, error {report.errors[index]:.2g}" if back else "did not come back"
    figure, axes = style.canvas(f"The entries of atom {index}, which {verdict}.", height=2.6)
    reach = 1.1 * abs(dictionary).max()
    marks.level(axes, 0)
    axes.plot(dictionary[:, index], ".-", color=style.GENERATOR if back else style.CANDIDATE, lw=1)
    axes.set(title=f"atom {index}: {verdict}", xlabel="coordinate", ylabel="entry")
    axes.set_ylim(-reach, reach)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def patches(dictionary: Array, reproduced: Mask) -> Figure:
    """Draw 64 atoms as patches of 8 × 8 pixels, and frame those that came back."""
    figure, axes = style.canvas(
        f"The learned atoms as small pictures, mostly of edges and lines. The {reproduced.sum()} "
        "that came back are framed.",
        height=2.1,
    )
    marks.mosaic(axes, dictionary, columns=16, gap=2)
    for row, column in zip(*np.divmod(np.flatnonzero(reproduced), 16), strict=True):
        corner = 10 * column - 0.8, 10 * row - 0.8
        axes.add_patch(Rectangle(corner, 8.6, 8.6, fill=False, ec=style.SKY, lw=2.5, clip_on=False))
    axes.set_title("The learned atoms. The framed ones came back.")
    return figure
