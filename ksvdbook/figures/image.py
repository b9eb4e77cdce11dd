"""Figures of Section 7.6: a photograph, the atoms learned from it, and how well they denoise it."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from ksvdbook.figures import marks, style
from ksvdlib._types import Array


def pictures(panels: Mapping[str, Array]) -> Figure:
    """Draw two grey-scale pictures side by side, under their titles."""
    figure, row = style.canvas(
        f"Two versions of a photograph of Grace Hopper's face. {'; '.join(panels)}.",
        columns=2,
        height=3.5,
    )
    for axes, (title, picture) in zip(row, panels.items(), strict=True):
        axes.imshow(picture, cmap="gray", vmin=0, vmax=255, interpolation="bilinear")
        axes.set_title(title)
        axes.set_axis_off()
    return figure


def atoms(dct: Array, learned: Array) -> Figure:
    """Draw each atom of the two dictionaries as a small square patch."""
    figure, row = style.canvas(
        "Left: the atoms of the DCT are stripes and chequerboards. Right: many learned atoms are "
        "edges and lines at various angles, and others look like noise.",
        columns=2,
        height=3.5,
    )
    for axes, dictionary, title in zip(row, (dct, learned), ("DCT", "learned"), strict=True):
        marks.mosaic(axes, dictionary, columns=16)
        axes.set_title(title)
    return figure


def table(scores: Mapping[int, Mapping[str, Array]]) -> str:
    """Set out each method's mean score at each σ, with the standard deviation over the seeds."""
    names = next(iter(scores.values()))
    lines = [" σ" + "".join(f"{name:>15}" for name in names)]
    for sigma, row in scores.items():
        cells = (f"{values.mean():.2f} ± {values.std(ddof=1):.2f}" for values in row.values())
        lines.append(f"{sigma:2}" + "".join(f"{cell:>15}" for cell in cells))
    return "\n".join(lines)


def targets(factors: Array, scores: Mapping[str, Array], chosen: float) -> Figure:
    """Draw the PSNR of both dictionaries against the factor in OMP's error target."""
    figure, axes = style.canvas(
        "PSNR against the error target, for the DCT and the learned dictionary. Both peak where "
        "the target is a little above the length of the noise.",
        height=3.2,
    )
    looks = (("s--", style.GENERATOR), ("o-", style.CANDIDATE))
    for (name, values), (line, colour) in zip(scores.items(), looks, strict=True):
        axes.plot(factors, values, line, color=colour, label=name)
    axes.axvline(chosen, color=style.GREY, linewidth=1, label="used above")
    axes.set(xlabel=r"error target over $8\sigma$", ylabel="PSNR, in dB")
    return style.with_legend(figure)


def hypotheses(spectrum: Array, users: Array) -> Figure:
    """Draw the eigenvalues of ΨΨᵀ and each atom's users, beside what the theorems assume."""
    figure, (left, right) = style.canvas(
        "Left: the eigenvalues of the frame operator are far from equal. Right: some atoms are "
        "used far more often than others. The theorems assume that both curves are flat.",
        columns=2,
        height=3.3,
    )
    for axes, values in ((left, spectrum), (right, users)):
        ranks = np.arange(1, len(values) + 1)
        axes.plot(ranks, np.sort(values)[::-1], color=style.CANDIDATE, label="measured")
        axes.axhline(values.mean(), color=style.THEORY, ls="--", label="assumed by the theorems")
    left.set(xlabel="rank of the eigenvalue", ylabel=r"eigenvalue of $\Psi\Psi^\top$", yscale="log")
    right.set(xlabel="rank of the atom", ylabel="patches that use it", ylim=(0, None))
    return style.with_legend(figure)
