"""What can be measured on a dictionary, and between two. Atoms are unit columns."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ksvdlib._exact.supports import require_enumerable, span_bases, support_chunks
from ksvdlib._limits import CHUNK
from ksvdlib._tolerances import ROUNDING
from ksvdlib._types import Array
from ksvdlib._validation import as_dictionary, as_sparsity, as_support, require_shape


def coherence(dictionary: ArrayLike) -> float:
    r"""Return :math:`\mu = \max_{i \ne j} |\langle \phi_i, \phi_j \rangle|`.

    Examples
    --------
    >>> coherence([[1, 0, 0.6], [0, 1, 0.8]])
    0.8
    """
    phi = as_dictionary("dictionary", dictionary)
    return min(max(float(abs(block).max()) for block in overlap_blocks(phi)), 1.0)


def frame_bounds(dictionary: ArrayLike) -> tuple[float, float]:
    r"""Return :math:`(A, B)`, the least and greatest eigenvalues of :math:`\Phi\Phi^\top`.

    The frame is tight when :math:`A = B = K/d`. If the atoms do not span, :math:`A = 0`.

    Examples
    --------
    >>> frame_bounds([[1, 0, 0], [0, 1, 1]])
    (1.0, 2.0)
    """
    phi = as_dictionary("dictionary", dictionary)
    wide = len(phi) <= phi.shape[1]  # If not, ΦᵀΦ is smaller and has the same top eigenvalue.
    lower, upper = np.linalg.eigvalsh(phi @ phi.T if wide else phi.T @ phi)[[0, -1]].tolist()
    return (lower if wide and lower > ROUNDING * upper else 0.0), upper


def isometry_constant(dictionary: ArrayLike, sparsity: int) -> float:
    r"""Return :math:`\delta_S = 1 - \min_{|I| = S} \operatorname{eig}_{\min}(\Phi_I^\top\Phi_I)`.

    This is the *lower* isometry constant. From :math:`S = 3` on it can be smaller than the
    two-sided one, and it needs a search over supports, of which at most 3 million are accepted.
    """
    phi = as_dictionary("dictionary", dictionary)
    sparsity = as_sparsity(sparsity, phi.shape)
    if sparsity <= 2:
        return coherence(phi) if sparsity == 2 else 0.0
    advice = "The isometry constant is at most (sparsity - 1) * ksvdlib.coherence(dictionary)"
    require_enumerable((sparsity, phi.shape[1]), sparsity, advice)  # Gram blocks are S × S.
    gram, least = phi.T @ phi, 1.0
    for supports in support_chunks(len(gram), sparsity, CHUNK // sparsity**2):
        blocks = gram[supports[:, :, None], supports[:, None, :]]
        # A block's eigenvalues have mean 1, so their spread limits how low the least can lie.
        spreads = np.einsum("nij,nij->n", blocks, blocks) - sparsity
        rivals = blocks[spreads * (1 - 1 / sparsity) >= (1 - least) ** 2 - ROUNDING]
        least = float(np.linalg.eigvalsh(rivals)[:, 0].min(initial=least))
    return 1 - max(least, 0.0)


def projection(dictionary: ArrayLike, support: ArrayLike) -> Array:
    r"""Return :math:`P_I(\Phi)`, the orthogonal projection on the span of some atoms.

    Parameters
    ----------
    dictionary : array_like, shape (d, K)
    support : sequence of int
        The indices I, counted from zero. Those atoms may be dependent.

    Returns
    -------
    ndarray, shape (d, d)
    """
    phi = as_dictionary("dictionary", dictionary)
    basis = span_bases(phi, as_support(support, phi.shape[1])[None])[0]
    return basis.T @ basis


def distance(first: ArrayLike, second: ArrayLike) -> float:
    r"""Return :math:`d(\Phi, \Psi) = \max_k \|\phi_k - \psi_k\|`, equation (5).

    Atoms are compared in the order and with the signs given, so :func:`align` a learned
    dictionary first.
    """
    phi, psi = as_dictionary("first", first), as_dictionary("second", second)
    require_shape("second", psi, phi.shape, "first")
    return float(np.linalg.norm(phi - psi, axis=0).max())


def align(learned: ArrayLike, reference: ArrayLike) -> Array:
    """Return `learned` with the order and signs that bring it closest to `reference`.

    Closest is in the Frobenius norm, found by optimal assignment. The result has the shape of
    `reference`: spare atoms are left out, and with too few, each place gets the nearest one.

    Examples
    --------
    >>> distance(align([[0, -1], [1, 0]], np.eye(2)), np.eye(2))
    0.0
    """
    from scipy.optimize import linear_sum_assignment

    psi, phi = as_dictionary("learned", learned), as_dictionary("reference", reference)
    if len(psi) != len(phi):
        require_shape("learned", psi, phi.shape, "reference")
    overlaps, too_few = abs(phi.T @ psi), psi.shape[1] < phi.shape[1]
    order = overlaps.argmax(axis=1) if too_few else linear_sum_assignment(-overlaps)[1]
    return psi[:, order] * np.where(np.sum(phi * psi[:, order], axis=0) < 0, -1.0, 1.0)


def overlap_blocks(phi: Array) -> Iterator[Array]:
    """Yield ΦᵀΦ above its diagonal, a few rows at a time, with zeros in the other places."""
    height = 256
    for start in range(0, phi.shape[1], height):
        overlaps = phi[:, start : start + height].T @ phi[:, start:]
        overlaps[:, :height] = np.triu(overlaps[:, :height], 1)
        yield overlaps
