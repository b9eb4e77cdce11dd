import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import minimize

import ksvdlib as kl
from tests.library import brute_force as brute

YES, NO, OPEN = "identifiable", "not identifiable", "undecided"
HADAMARD, OBLIQUE = kl.dirac_hadamard(4), kl.oblique_basis(1.2)
UNION = brute.direct_sum(kl.planar(3), np.eye(1))
SIMPLEX_UNION = brute.direct_sum(kl.simplex(3), np.eye(1))
FLAT = np.vstack([kl.planar(3), np.zeros(3)])
FIGURE_2, FIGURE_3 = kl.uniform_second_term(0, 0.6), kl.uniform_first_term(0.99, 1)


def stating(law, *names):
    return kl.CoefficientDistribution(law.sampler, **{name: getattr(law, name) for name in names})


def saved(frame):
    return (kl.random_orthonormal(len(frame), rng=0) @ frame).round(6)


def rows(certificate):
    table = ElementTree.fromstring(certificate._repr_html_())
    return {row[0].text: row[1].text for row in table.iter("tr")}


@pytest.mark.parametrize(
    ("arguments", "rule", "verdict", "reason"),
    [
        ((HADAMARD, [1], 2), 1, NO, "c_S = 0"),
        ((HADAMARD, FIGURE_3, 3), 1, NO, "c_S = 0"),
        ((HADAMARD, [1], 2, 0.01), 3, OPEN, "is not positive"),
        ((np.eye(3), FIGURE_2, 2), 3, OPEN, "could not be proved"),  # c_S only touches zero.
        ((np.eye(4), [2, 1, 1], 2), 2, NO, r"3\.2\(b\)"),
        ((np.eye(4), [1, 1e-7, 1e-7], 2), 2, NO, r"3\.2\(b\)"),
        ((np.eye(3), kl.geometric_decay(2, 1, 1), 1), 2, NO, r"3\.2\(b\)"),
        ((np.eye(3), kl.geometric_decay(2, 0.5, 1), 1), 3, OPEN, "could not be proved"),
        ((np.eye(4), [1, 2e-12, 1.5e-12], 2), 3, OPEN, "is not positive"),  # Close, not tied.
        ((np.eye(4), [2, 1, 1], 2, 0.01), 3, OPEN, "is not positive"),
        ((HADAMARD, [1, 1], 1), 3, OPEN, "is not positive"),
        ((np.eye(2), [4, 3], 1, 0.5), 3, OPEN, "is not positive"),  # κ = ρ.
        ((np.tile(np.eye(2), 2), [9, 1], 1), 3, OPEN, "is not positive"),
        ((np.tile(np.eye(3), 2), [9, 8], 2), 3, OPEN, "is not positive"),
        ((HADAMARD, stating(FIGURE_3), 1), 3, OPEN, "sampler alone"),
        ((HADAMARD, stating(FIGURE_3, "mean_squares"), 1), 3, OPEN, "sampler alone"),
        ((HADAMARD, [7, 1], 1), 4, YES, r"Theorem 3\.1"),
        ((np.eye(2), [1, 1 - 1e-9], 1), 4, YES, r"Theorem 3\.1"),
        ((HADAMARD, FIGURE_3, 1), 4, YES, r"Theorem 3\.3"),
        ((HADAMARD, [7, 1], 1, 0.3), 4, YES, r"Theorem 3\.4"),
        ((OBLIQUE, [1], 1, 0.1), 5, YES, "tightness is not needed"),
        ((FLAT, [1], 1), 5, YES, "tightness is not needed"),
        ((saved(HADAMARD), [1], 1), 5, YES, "tightness is not needed"),
        ((kl.shifted_basis(3, 0.01), kl.uniform_second_term(0.5, 0.6), 2), 5, YES, "not needed"),
        ((OBLIQUE, [7, 1], 1), 6, NO, "gradient of F is not zero"),
        ((OBLIQUE, [1, 1e-10], 1), 6, NO, "gradient of F is not zero"),
        ((OBLIQUE, FIGURE_2, 1), 6, NO, "gradient of F is not zero"),
        ((kl.oblique_basis(np.pi / 2 - 2e-4), [7, 1], 1), 6, NO, "gradient of F is not zero"),
        ((kl.shifted_basis(3, 0.1), [9, 8, 1], 2), 6, NO, "gradient of F is not zero"),
        ((UNION, [9, 1], 1), 7, YES, "union of tight frames"),
        ((FLAT, [9, 1], 1), 7, YES, "union of tight frames"),
        ((UNION, FIGURE_3, 1), 7, YES, "union of tight frames"),
        ((OBLIQUE, stating(FIGURE_2, "lower", "upper"), 1), 8, OPEN, "β > 0"),
        ((UNION, stating(FIGURE_3, "lower", "upper"), 1), 8, OPEN, "not known to hold"),
        ((saved(HADAMARD), [7, 1], 1), 8, OPEN, "nearest_tight_frame"),
        ((kl.oblique_basis(np.pi / 2 - 1e-11), [7, 1], 1), 8, OPEN, "nearest_tight_frame"),
        ((saved(UNION), [9, 1], 1), 8, OPEN, "too small to tell"),
        ((SIMPLEX_UNION, [8, 6, 1], 2), 7, YES, "Proposition 3G"),
        ((SIMPLEX_UNION, [17, 10, 1], 2, 0.01), 7, YES, "Proposition 3G"),
        ((saved(SIMPLEX_UNION), [8, 6, 1], 2), 8, OPEN, "too small to tell"),
        ((brute.direct_sum(kl.simplex(100), kl.simplex(101)), [10, 1], 1), 7, YES, "3G"),
        ((kl.simplex(100), [1, 1, 0.5], 2), 4, YES, r"Theorem 3\.1"),
        ((brute.direct_sum(kl.simplex(60), np.eye(9)), [9] * 5 + [1], 5), 7, YES, "3G"),
    ],
)
def test_the_decision_table(arguments, rule, verdict, reason):
    certificate = kl.certify(*arguments)
    assert (certificate.rule, certificate.verdict) == (rule, verdict)
    assert re.search(reason, certificate.reason)
    assert (certificate.worst_case_radius is not None) == (verdict == YES)
    assert (certificate.concentration_radius is not None) == (rule == 4)
    table = "".join(label + value for label, value in rows(certificate).items())
    assert "".join(table.split()) == "".join(str(certificate).split())
    assert rows(certificate)["Verdict"] == verdict
    assert rows(certificate)["Reason"].startswith(f"Row {rule} ")
    opening = next(iter(rows(certificate).values()))
    assert opening.startswith({YES: "Yes", NO: "No", OPEN: "The theorems do not say"}[verdict])
    assert verdict != OPEN or "forecast" in opening


@st.composite
def cases(draw):
    rng = np.random.default_rng(draw(brute.seeds))
    frames = [
        np.eye(2),
        np.eye(3),
        kl.planar(3),
        kl.simplex(3),
        UNION,
        SIMPLEX_UNION,
        FLAT,
        OBLIQUE,
    ]
    frames += [kl.random_tight_frame(3, 5, rng=rng), kl.perturb(kl.simplex(3), 0.1, rng=rng)]
    phi = draw(st.sampled_from(frames))
    sparsity = draw(st.integers(1, len(phi) - 1))
    head = [1, draw(st.sampled_from([0.9, 0.6, 0]))][:sparsity]
    tail = head[-1] * draw(st.sampled_from([0.03, 0.1, 0.3, 0, 1]))
    phi = kl.random_orthonormal(len(phi), rng=rng) @ phi
    return phi, [*head, tail], sparsity, draw(st.sampled_from([0, 0, 0.02])), rng


@settings(max_examples=120)
@given(cases())
@example((SIMPLEX_UNION, [17, 10, 1], 2, 0, np.random.default_rng(0)))  # row 7 at S = 2
@example((SIMPLEX_UNION, [17, 10, 1], 2, 0.05, np.random.default_rng(1)))
def test_no_dictionary_contradicts_a_verdict_or_a_radius(case):
    phi, sequence, sparsity, noise_bound, rng = case
    certificate = kl.certify(phi, sequence, sparsity, noise_bound)
    kappa = (brute.margin(phi, sequence, sparsity) - noise_bound) / np.linalg.norm(sequence)
    assert certificate.margin == approx(kappa, abs=1e-12)
    signals = brute.with_sign_noise(brute.orbit(phi, sequence, 1)[0], noise_bound)
    peak = brute.energies(phi, signals, sparsity).max(axis=0).mean()

    def drop(direction, distance):
        psi = kl.perturb(phi, distance, direction=direction.reshape(phi.shape))
        return peak - brute.energies(psi, signals, sparsity).max(axis=0).mean()

    if certificate.verdict == YES:
        radius = max(certificate.worst_case_radius, certificate.concentration_radius or 0)
        start = rng.standard_normal(phi.size)
        search = minimize(drop, start, args=(radius,), method="Powell", options={"maxfev": 100})
        single_atoms = [start.reshape(phi.shape) * atom for atom in np.eye(phi.shape[1])]
        nearer = [drop(way, share * radius) for way in single_atoms for share in (1, 0.1)]
        assert min(search.fun, *nearer) > 1e-14
    elif certificate.verdict == NO:
        tilts = [
            sign * np.outer(phi[:, towards], np.eye(phi.shape[1])[moved])
            for moved, towards in brute.supports(phi, 2)
            for sign in (1, -1)
        ]
        least = min(drop(tilt, 1e-6) for tilt in tilts)
        assert least < (1e-14 if certificate.rule == 1 else -1e-14)


@pytest.mark.parametrize(
    ("phi", "rule"),
    [
        (kl.simplex(6), 4),
        (kl.perturb(np.eye(4), 0.01, rng=0), 6),
        (SIMPLEX_UNION, 3),
        (brute.direct_sum(kl.simplex(6), np.eye(1)), 7),
    ],
)
def test_verdicts_reached_by_bounds_alone_agree_with_brute_force(phi, rule, monkeypatch):
    monkeypatch.setattr("ksvdlib.theory._setting.CHEAP_SIGNALS", 0)
    monkeypatch.setattr("ksvdlib.theory.decision_table.CHEAP_SUPPORTS", 0)
    sequence = brute.unit([1, 1, 0.5 if rule == 6 else 0.02])
    certificate, rng = kl.certify(phi, sequence, 2), np.random.default_rng(0)
    assert certificate.rule == rule
    assert certificate.margin <= brute.margin(phi, sequence, 2)
    if rule == 6:
        assert "from the responses" in rows(certificate)["Margin κ − ρ > 0"]
    radius, directions = certificate.worst_case_radius or 1e-5, rng.normal(size=(6, *phi.shape))
    nearby = [kl.perturb(phi, radius, direction=way) for way in (*directions, *-directions)]
    peak, *others = (brute.expected(psi, phi, sequence, 2) for psi in (phi, *nearby))
    assert rule == 3 or (max(others) < peak) == (certificate.verdict == YES)


def test_the_report_opens_with_the_distance_of_the_optimum_only_where_that_is_proved():
    near, far = (kl.certify(OBLIQUE, [7, second], 1) for second in (1, 6))
    assert f"optimum is proved to lie {near.bias:.2g} away" in rows(near)["Identifiable?"]
    assert "at most 1e-12 away" in rows(kl.certify(OBLIQUE, [1, 1e-7], 1))["Identifiable?"]
    assert "forecast" in rows(far)["Identifiable?"]
    assert "proved" not in rows(far)["Identifiable?"]


def test_a_frame_that_is_not_tight_gets_its_gradient_and_bias():
    certificate, sequence = kl.certify(OBLIQUE, [7, 1], 1), brute.unit([7, 1])
    limit = kl.oblique_basis(kl.oblique_angle_limit(1.2, sequence))
    assert certificate.frame_ratio == approx(1 / np.tan(0.6) ** 2)
    assert certificate.gradient_norm == approx(0.02 * np.sin(2.4) / np.sqrt(2))
    assert certificate.predicted_maximiser == approx(limit)
    assert certificate.bias == approx(kl.distance(limit, OBLIQUE))
    assert certificate.bias_bound == approx(kl.bias_bound(OBLIQUE, sequence))
    assert "which is a local maximum" in rows(certificate)["Bias"]
    assert "not proved" in rows(kl.certify(OBLIQUE, [7, 6], 1))["Bias"]
    assert kl.certify(FLAT, [9, 1], 1).frame_ratio == np.inf


def test_the_corner_of_a_distributions_bounds_is_not_enumerated():
    def sampler(rng, count):
        second = rng.uniform(0.5, 0.7, count)
        return np.array([np.sqrt(1 - second**2 - 0.05**2), second, np.full(count, 0.05)])

    law = kl.CoefficientDistribution(sampler, lower=[0.71, 0.5, 0.05], upper=[0.87, 0.7, 0.05])
    assert kl.margin(kl.simplex(3), [np.sqrt(0.7475), 0.5, 0.05], 2) > 0
    assert kl.sampled_margin_bound(kl.simplex(3), law, 2, 2000, rng=0) < 0
    assert kl.certify(kl.simplex(3), law, 2).verdict == OPEN


def test_without_the_mean_only_the_worst_case_radius_is_given():
    certificate = kl.certify(HADAMARD, stating(FIGURE_3, "lower", "upper"), 1)
    assert certificate.worst_case_radius == kl.worst_case_radius(HADAMARD, FIGURE_3, 1)
    assert certificate.concentration_radius is None
    assert "mean of γ²" in rows(certificate)["Samples needed"]
    with pytest.raises(ValueError, match="mean_squares"):
        certificate.samples_needed(0.01)


@pytest.mark.parametrize(
    ("arguments", "radius", "message"),
    [
        ((HADAMARD, [7, 1], 1), 0.151, "at most the worst-case radius"),
        ((HADAMARD, [1, 1], 1), 0.01, r"condition \(7\)"),
        ((UNION, [9, 1], 1), 0.01, "tight frame"),
        ((kl.simplex(4), [3, 2, 1], 3), 1e-4, "C_S > 0"),
    ],
)
def test_samples_needed_names_the_hypothesis_that_fails(arguments, radius, message):
    with pytest.raises(ValueError, match=message):
        kl.certify(*arguments).samples_needed(radius)


def test_the_report_gives_the_numbers_and_what_it_assumes():
    certificate = kl.certify(HADAMARD, [7, 1], 1, 0.05 * np.sqrt(50))
    assert certificate.samples_needed(0.05, 0.01, "direct") == approx(1.11189e11, rel=5e-6)
    report = rows(certificate)
    assert report["Margin κ − ρ > 0"] == "yes: exactly 0.162132, by enumeration"
    assert report["Concentration radius"] == "0.0354552"
    assert f"{certificate.samples_needed(certificate.worst_case_radius):.3g} (centred" in str(
        report
    )
    assert "white" in report["Assumes"]
    assert "&gt; 0" in certificate._repr_html_()
    assert "Assumes" not in rows(kl.certify(HADAMARD, [7, 1], 1))
    assert "at least" in rows(kl.certify(HADAMARD, FIGURE_3, 1))["Margin κ − ρ > 0"]
    assert "are zero" in rows(kl.certify(OBLIQUE, [1, 1e-13], 1))["Assumes"]
    assert "C_S > 0" in rows(kl.certify(kl.simplex(4), [3, 2, 1], 3))["Samples needed"]


@given(st.floats(0.1, 0.9), st.sampled_from([2e-16, 1e-13, 9e-13]))
def test_the_report_says_that_a_near_tie_counts_as_a_tie(term, gap):
    certificate = kl.certify(np.eye(3), [1, term, term * (1 - gap)], 2)
    assert certificate.rule == 2
    assert re.search("1e-12 .* tied", rows(certificate)["Assumes"])
    assert "Assumes" not in rows(kl.certify(np.eye(3), [1, term, term * (1 - 1e-9)], 2))


@pytest.mark.parametrize(
    ("phi", "sequence", "sparsity", "verdict", "formula", "exact"),
    [
        (kl.dirac_hadamard(64), 0.3 ** np.arange(128), 1, YES, kl.one_sparse_margin, True),
        (kl.dirac_hadamard(64), 0.9 ** np.arange(128), 1, OPEN, kl.one_sparse_margin, False),
        (kl.planar(700), [1, 1e-8, 1e-8], 1, YES, kl.one_sparse_margin_bound, False),
        (np.eye(600), np.arange(1, 601), 300, YES, kl.orthonormal_margin, True),
        (kl.dirac_hadamard(256), [9, 9, 9, 9, 1], 4, YES, kl.coherence_margin_bound, False),
        (kl.dirac_hadamard(64), np.arange(1, 40), 20, OPEN, kl.coherence_margin_bound, False),
        (kl.shifted_basis(99, 1e-3), [9] * 5 + [1], 5, NO, kl.response_margin_bound, False),
        (kl.simplex(100), [1, 1, 0.5], 2, YES, kl.response_margin_bound, False),
    ],
)
def test_sizes_out_of_reach_get_a_formula_or_a_bound(
    phi, sequence, sparsity, verdict, formula, exact
):
    certificate = kl.certify(phi, sequence, sparsity)
    assert (certificate.verdict, certificate.margin_is_exact) == (verdict, exact)
    options = {} if sparsity == 1 else {"sparsity": sparsity}
    assert certificate.margin == approx(formula(phi, brute.unit(sequence), **options))
    assert ("exactly" in rows(certificate)["Margin κ − ρ > 0"]) == exact


def test_an_isometry_constant_out_of_reach_is_bounded_by_the_coherence():
    certificate = kl.certify(kl.dirac_hadamard(256), [9, 9, 9, 9, 1], 4)
    assert certificate.worst_case_radius == approx(certificate.margin * np.sqrt(13 / 16 / 4 / 2))
    assert rows(certificate)["Independent supports"] == "yes: δ ≤ 0.1875"
