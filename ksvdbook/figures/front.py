"""The front page's picture: the book's question, in the plane."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Wedge

import ksvdlib as kl
from ksvdbook import sweeps
from ksvdbook.figures import marks, style
from ksvdbook.figures.arrays import unit_vectors
from ksvdlib._types import Array, Indices

TURNS = np.linspace(-40, 40, 41)
"""The angles, in degrees, by which the first atom is turned."""
SHOWN = 3000
REACH = 1.33


def turned(degrees: float) -> Array:
    """Return the planar frame of three atoms, with the first turned by `degrees`."""
    return sweeps.first_atom_turned(kl.planar(3), [degrees])[0]


def turning_gains(signals: Array) -> Array:
    """Return how much the criterion changes at each of the `TURNS`."""
    scores = np.array([kl.criterion(turned(turn), signals, 1) for turn in TURNS])
    return scores - scores[TURNS == 0]


def question(signals: Array, coefficients: Array, weakest: Array) -> Figure:
    """Draw signals of the planar frame, and the criterion as the first atom turns.

    `weakest` is the `turning_gains` of the weakest decay, so that a still picture shows both ends.
    """
    gains = turning_gains(signals)
    best = TURNS[gains.argmax()]
    verdict = "the true atom is best" if best == 0 else f"a turn of {abs(best):.0f}° is better"
    figure, (left, right) = style.canvas(
        "Left: signals in the plane, gathered about three atoms 60 degrees apart. "
        f"Right: the K-SVD criterion as one atom turns; {verdict}.",
        columns=2,
        height=3.95,
        width_ratios=[1.3, 1],
    )
    _cloud(left, signals[:, :SHOWN], abs(coefficients[:, :SHOWN]).argmax(axis=0))
    marks.atom_lines(left, kl.planar(3), REACH, color=style.GENERATOR, lw=1.6, label="true atoms")
    marks.atom_lines(
        left, turned(best)[:, :1], REACH, color=style.CANDIDATE, ls=(0, (3, 2)), label="best turn"
    )
    _turning_arrow(left)

    right.axvline(0, color=style.GENERATOR, linewidth=1.6)
    right.fill_between(TURNS, gains, -1, color=style.INK, alpha=0.07, linewidth=0)
    right.plot(TURNS, gains, color=style.INK, label="criterion")
    right.plot(TURNS, weakest, ":", color=style.GREY, lw=1.5, zorder=1, label="at weakest decay")
    right.axvline(best, color=style.CANDIDATE, linestyle=(0, (3, 2)))
    right.plot(best, gains.max(), "o", color=style.CANDIDATE, markersize=9, mec="white")
    right.set(xlim=(-40, 40), ylim=(-0.065, 0.025), yticks=[-0.06, -0.04, -0.02, 0, 0.02])
    right.set(xlabel="turn of one atom", ylabel="change in the criterion", title=verdict)
    right.set_xticks([-30, 0, 30], ["−30°", "0°", "30°"])
    return style.with_legend(figure, 4)


def _cloud(axes: Axes, signals: Array, leading: Indices) -> None:
    """Colour each signal by its leading atom, and each sector by the atom that is nearest."""
    marks.plane(axes, REACH + 0.17)
    colours = np.array([style.ORANGE, style.SKY, style.PURPLE])
    for k, colour in enumerate(np.tile(colours, 2)):
        axes.add_patch(Wedge((0, 0), REACH, 60 * k - 30, 60 * k + 30, fc=colour, alpha=0.16))
    axes.scatter(signals[0], signals[1], c=colours[leading], s=4, linewidths=0)
    axes.set(title="signals made from three atoms", anchor="N")


def _turning_arrow(axes: Axes) -> None:
    """Mark the range over which the first atom turns."""
    arc = (REACH + 0.1) * unit_vectors(TURNS)
    axes.plot(*arc[:, 1:-1], color=style.GREY, linewidth=1)
    marks.arrows(axes, arc[:, [0, -1]], style.GREY, tails=arc[:, [3, -4]], width=1)
