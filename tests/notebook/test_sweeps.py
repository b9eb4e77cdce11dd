"""What the figures draw, against the plain computations."""

import numpy as np
from numpy.testing import assert_allclose

import ksvdlib as kl
from ksvdbook import sweeps
from tests.library import brute_force as brute

PHI, C = kl.planar(3), [0.8, 0.6]


def test_a_walk_gives_both_objectives_less_the_start():
    path = sweeps.first_atom_turned(PHI, [-30, 0, 50])
    assert_allclose(path[2], np.c_[[np.cos(np.radians(50)), np.sin(np.radians(50))], PHI[:, 1:]])
    start, criterion, oracle = sweeps.walk(path, PHI, C, 1)
    assert_allclose(start, brute.expected(PHI, PHI, C, 1))
    assert_allclose(start + criterion, [brute.expected(psi, PHI, C, 1) for psi in path])
    assert_allclose(start + oracle, [brute.oracle(psi, PHI, C, 1) for psi in path])


def test_the_margin_of_three_lines_changes_sign_at_one_half():
    ratios = np.array([0.1, 0.5, 0.6])
    expected = [brute.margin(PHI, brute.unit([1, ratio]), 1) for ratio in ratios]
    assert_allclose(sweeps.margins_by_ratio(PHI, ratios), expected, atol=1e-12)
    assert np.sign(sweeps.margins_by_ratio(PHI, ratios)).tolist() == [1, 0, -1]


def test_a_grid_of_verdicts_has_a_row_for_each_frame():
    verdicts, rules = sweeps.verdicts_by_ratio([np.eye(2), kl.oblique_basis(1)], [0, 0.2, 1], 0)
    assert rules.tolist() == [[4, 4, 2], [5, 6, 3]]
    assert verdicts[1].tolist() == ["identifiable", "not identifiable", "undecided"]
