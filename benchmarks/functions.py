"""Time every public function of ksvdlib, on a small and a large input, and list the slowest."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from inspect import getmembers, isclass, isfunction
from time import process_time
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from threadpoolctl import threadpool_limits

import ksvdlib as kl
from benchmarks.tables import duration, print_table
from ksvdlib.theory import symbolic

N_LISTED = 15
IN_RECOVERY = {"learn", "diagnose", "forecast"}  # that report times these
Case = tuple[str, list[Callable[..., object]], tuple[Any, ...]]
"""An input in words, the functions that take it, and the arguments."""


class Call(NamedTuple):
    words: str
    run: Callable[[], object]


def dictionary_cases(d: int, K: int) -> Iterator[Case]:
    phi, size = kl.random_tight_frame(d, K, rng=0), f"{d} × {K}"
    psi, support = kl.perturb(phi, 0.01, rng=1), [0, 1]
    yield f"d = {K}", [kl.identity, kl.random_orthonormal, kl.dirac_hadamard, kl.simplex], (K,)
    yield f"d = {K}", [kl.shifted_basis], (K, 0.1)
    yield f"K = {d * K}", [kl.planar], (d * K,)
    yield size, [kl.random_tight_frame], (d, K)
    yield size, [kl.nearest_tight_frame, kl.normalize_atoms, kl.coherence, kl.frame_bounds], (psi,)
    yield size, [kl.tilt, kl.perturb], (phi, 0.1)
    yield size, [kl.distance, kl.align], (psi, phi)
    yield size, [kl.projection], (phi, support)
    yield size, [kl.span_change, kl.span_expansion], (psi, phi, support)
    yield size, [kl.sign_sum_tail_bound], (phi, np.arange(K))
    yield size, [kl.one_sparse_margin, kl.one_sparse_margin_bound], (phi, [9, 1])
    yield size, [kl.predicted_maximiser, kl.bias_bound], (psi, [9, 1])
    yield size, [kl.coherence_margin_bound, kl.response_margin_bound], (phi, [9, 8, 1], 2)
    yield f"d = {K}", [kl.orthonormal_margin], (np.eye(K), [9, 8, 1], 2)


def signal_cases(d: int, K: int, S: int, N: int) -> Iterator[Case]:
    phi, law = kl.random_tight_frame(d, K, rng=0), kl.geometric_decay(2 * S, 0.2, 0.8)
    signals, size = kl.sample_signals(phi, law, N, rng=1), f"{d} × {K}, S = {S}, N = {N:,}"
    yield f"{K} terms", [kl.geometric_decay], (K, 0.2, 0.8)
    yield f"{2 * S} terms", [kl.CoefficientDistribution], (law.sampler,)
    yield size, [kl.CoefficientDistribution.sample], (law, N)
    yield size, [kl.WhiteNoise.sample], (kl.ball_noise(d, 0.1), N)
    yield size, [kl.sample_coefficients], (K, law, N)
    yield size, [kl.sample_signals], (phi, law, N)
    yield size, [kl.omp, kl.thresholding], (phi, signals, S)
    yield f"{size}, 3 iterations", [partial(kl.ksvd, max_iter=3, rng=2)], (signals, K, S)


def support_cases(d: int, K: int, S: int, N: int) -> Iterator[Case]:
    phi, c, size = kl.random_tight_frame(d, K, rng=0), [*[9] * S, 1], f"{d} × {K}, S = {S}"
    psi, signals = kl.perturb(phi, 0.1, rng=1), kl.sample_signals(phi, c, N, rng=2)
    sample = f"{size}, N = {N:,}"
    yield size, [kl.isometry_constant, kl.drop_constant], (phi, S)
    yield size, [kl.oracle_formula, kl.tight_oracle_formula, kl.oracle_drop], (psi, phi, c, S)
    yield size, [kl.oracle_peak, kl.oracle_gradient], (phi, c, S)
    yield size, [kl.mean_span_loss], (psi, phi, S)
    yield sample, [kl.captured_energy, kl.criterion, kl.best_support], (psi, signals, S)
    yield sample, [kl.sampled_margin_bound], (phi, c, S, N)


def orbit_cases(d: int, c: list[float], S: int) -> Iterator[Case]:
    phi, size = kl.dirac_hadamard(d), f"{d} × {2 * d}, S = {S}, {len(c)} terms"
    yield size, [kl.enumerate_signals], (phi, c)
    yield size, [kl.expected_criterion, kl.oracle_objective], (kl.tilt(phi, 0.1), phi, c, S)
    yield size, [kl.margin], (phi, c, S)


def theorem_cases(d: int) -> Iterator[Case]:
    phi, law, size = kl.dirac_hadamard(d), kl.uniform_first_term(0.99, 1), f"{d} × {2 * d}, S = 1"
    radii = [kl.worst_case_radius, kl.oracle_radius, kl.concentration_radius]
    yield size, [kl.certify, *radii, kl.lipschitz_constant], (phi, law, 1)
    yield size, [kl.guaranteed_drop, kl.log_net_size, kl.samples_needed], (phi, law, 1, 0.01)
    yield size, [kl.log_failure_bound], (phi, law, 1, 0.01, 1e9)
    yield size, [kl.central_limit_constant], (phi, law)
    yield size, [kl.Certificate.samples_needed], (kl.certify(phi, law, 1), 0.01)


def baseline_cases(d: int, N: int) -> Iterator[Case]:
    phi, size = kl.dirac_hadamard(d), f"{d} × {2 * d}, N = {N:,}"
    signals, start = kl.sample_signals(phi, [2, 1], N, rng=0), kl.perturb(phi, 0.1, rng=1)
    descend = partial(kl.l1_dictionary, init=start, max_iter=1)
    spud = partial(kl.er_spud, n_programs=100, rng=2)
    yield size, [kl.basis_pursuit, kl.l1_criterion], (start, signals)
    yield f"{size}, 1 iteration", [descend], (signals, 2 * d)
    yield f"d = {d}, N = {N:,}, 100 programs", [spud], (signals,)


def symbolic_cases(K: int) -> Iterator[Case]:
    t, size = sp.Symbol("t", positive=True), f"K = {K}"
    phi, c = sp.eye(K), [*range(K, 0, -1)]
    psi = phi + t * sp.Matrix(K, K, lambda i, j: int(i == j + 1))
    yield size, [symbolic.projection, symbolic.squared_norm], (psi[:, 1:],)
    yield size, [symbolic.support_mean], (lambda support: t ** sum(support), K, 2)
    yield size, [symbolic.orbit_mean], (lambda x, support: x[support[0]] ** 2, c, 1)
    yield size, [symbolic.oracle_objective], (psi, phi, c, 2)
    yield size, [symbolic.expected_criterion], (phi, phi, [t * term for term in c], 1)
    yield size, [symbolic.largest], ([1 / (1 + t) ** n for n in c],)
    yield size, [symbolic.taylor], (psi / sp.sqrt(1 + t**2), t, K)


def cases() -> Iterator[Case]:
    """Yield the small input of each function before its large one."""
    yield "scalars", [kl.oblique_basis], (1,)
    yield "scalars", [kl.uniform_first_term], (0.9, 1)
    yield "scalars", [kl.uniform_second_term], (0, 0.6)
    yield "scalars", [kl.sphere_noise, kl.ball_noise, kl.sign_noise, kl.gaussian_noise], (8, 0.1)
    yield "scalars", [kl.xi_star], (2, 1)
    yield "scalars", [kl.oblique_angle_limit], (1, [2, 1])
    yield "scalars", [kl.decay_weights], (8, [2, 1], 1)
    yield from (*dictionary_cases(4, 8), *dictionary_cases(256, 512))
    yield from (*signal_cases(4, 8, 2, 1000), *signal_cases(64, 256, 8, 100_000))
    yield from (*support_cases(4, 8, 2, 100), *support_cases(32, 96, 3, 100))
    yield from (*orbit_cases(4, [7, 1], 1), *orbit_cases(8, [9, 8, 2, 1], 2))
    yield from (*theorem_cases(4), *theorem_cases(256))
    yield from (*baseline_cases(4, 100), *baseline_cases(16, 500))
    yield from (*symbolic_cases(3), *symbolic_cases(5))


def name_of(function: Any) -> str:
    function = getattr(function, "func", function)
    return "symbolic." * (function.__module__ == symbolic.__name__) + function.__qualname__


def public_names() -> set[str]:
    """Name the exported functions, the exported classes' methods and the SymPy functions."""
    members = [getattr(kl, name) for name in kl.__all__]
    members += [f for _, f in getmembers(symbolic, isfunction) if f.__module__ == symbolic.__name__]
    members += [f for cls in filter(isclass, members) for _, f in getmembers(cls, isfunction)]
    return {name_of(f) for f in members if isfunction(f) and not f.__name__.startswith("_")}


def cpu_seconds(call: Call) -> float:
    sp.core.cache.clear_cache()
    start = process_time()
    call.run()
    return process_time() - start


def peak_memory(call: Call) -> str:
    """Return what Python and NumPy allocate. The LP solver's own memory is not seen."""
    sp.core.cache.clear_cache()
    tracemalloc.start()
    call.run()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return f"{peak / 1e6:.1f} MB"


def report() -> None:
    threadpool_limits(1)  # idle threads would spin, and count as CPU time
    small: dict[str, Call] = {}
    large: dict[str, Call] = {}
    for words, functions, arguments in cases():
        for function in functions:
            large[name := name_of(function)] = Call(words, partial(function, *arguments))
            small.setdefault(name, large[name])
    if missing := public_names() - set(small) - IN_RECOVERY:
        raise LookupError(f"these public functions have no benchmark: {', '.join(sorted(missing))}")

    for call in small.values():
        call.run()  # This imports and compiles what the function needs.
    quick = {name: cpu_seconds(call) for name, call in small.items()}
    slow = {name: cpu_seconds(call) for name, call in large.items()}
    ranking = sorted(slow, key=slow.__getitem__, reverse=True)
    print_table(
        f"The slowest {N_LISTED} of the other public functions, one thread",
        ["function", "small input", "time", "large input", "time", "peak memory"],
        (
            [
                f"`{name}`",
                small[name].words,
                duration(quick[name]),
                large[name].words,
                duration(slow[name]),
                peak_memory(large[name]),
            ]
            for name in ranking[:N_LISTED]
        ),
    )
    rest = ranking[N_LISTED:]
    print(
        f"\nThe other {len(rest)} take at most {duration(max(quick[name] for name in rest))} on "
        f"their small inputs and {duration(slow[rest[0]])} on their large ones."
    )
