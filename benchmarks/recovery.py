"""How often `learn` finds every planted atom, and how far `diagnose` can be trusted."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from statistics import fmean
from time import perf_counter

import numpy as np
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

import ksvdlib as kl
from benchmarks.planted import FOUND, KINDS, SIX, Planted, Rng, count_found, random_recipe
from benchmarks.problems import patches
from benchmarks.race import load_kernels
from benchmarks.tables import duration, print_table, verdict
from ksvdlib import diagnose, forecast, learn
from ksvdlib.sklearn import KSVD

RUNS = 20
Rows = Iterator[tuple[object, ...]]


def report() -> None:
    threadpool_limits(1)
    os.environ["TQDM_DISABLE"] = "1"
    load_kernels()
    rng = np.random.default_rng()
    learn(rng.normal(size=(4, 99)), 8, 2)
    headers = "problem (d × K, S, N)", "`ksvd`", "`learn`", "time over `ksvd`'s", *[*KINDS][1:]
    print_table(f"Runs of {RUNS} that find every atom", headers, _recoveries(rng))
    headers = "K", "true atoms reproduced", "false among reproduced", "true over estimated error"
    print_table(
        "`diagnose` on each of the six problems three times, and at 20 random sizes",
        headers,
        _diagnoses(rng),
    )
    print_table("Further targets", ("", "result", "target"), _others(rng))
    headers = "d × K, S, N", "`learn`", "`KSVD.fit`", "`diagnose`", "`forecast`"
    print_table("Times on one thread", headers, _times(rng))


def _timed(program: Callable, *arguments: object) -> tuple:
    start = perf_counter()
    return program(*arguments), perf_counter() - start


def _recoveries(rng: Rng) -> Rows:
    groups = {str(recipe): [recipe] * RUNS for recipe in SIX}
    groups["random sizes"] = [random_recipe(rng) for _ in range(RUNS)]
    trials: list[tuple[Callable, str]] = [(kl.ksvd, "plain"), *((learn, kind) for kind in KINDS)]
    for name, recipes in groups.items():
        wins, seconds = np.zeros(len(trials), int), np.zeros(len(trials))
        for recipe in recipes:
            problems = {kind: draw(recipe, rng) for kind, draw in KINDS.items()}
            for place, (method, kind) in enumerate(trials):
                phi, signals = problems[kind]
                fit, time = _timed(method, signals, recipe.n_atoms, recipe.sparsity)
                wins[place] += count_found(phi, fit.dictionary) == recipe.n_atoms
                seconds[place] += time
        yield name, *wins[:2], f"{seconds[1] / seconds[0]:.2f}", *wins[2:]


def _diagnoses(rng: Rng) -> Rows:
    for name, factor in (("right", 1), ("a quarter too large", 1.25)):
        planted, true, overlaps, errors = 0, 0, [], []
        for recipe in [*SIX * 3, *(random_recipe(rng) for _ in range(RUNS))]:
            phi, signals = recipe.draw(rng)
            fit = learn(signals, round(factor * recipe.n_atoms), recipe.sparsity)
            back = (seen := diagnose(signals, fit)).reproduced
            planted += recipe.n_atoms
            true += count_found(phi, fit.dictionary[:, back])
            overlaps += [*abs(phi.T @ fit.dictionary[:, back]).max(axis=0)]
            errors += [*seen.errors[back]]
        false = np.mean(np.array(overlaps) <= FOUND)
        ratio = np.median(np.sqrt(2 - 2 * np.array(overlaps)) / errors)
        yield name, f"{true / planted:.1%}", f"{false:.2%}", f"{ratio:.2f}"


def _others(rng: Rng) -> Rows:
    frame = kl.dirac_hadamard(4)
    fits = (learn(kl.sample_signals(frame, [7, 1], 2000), 8, 1) for _ in range(100))
    wins = sum(count_found(frame, fit.dictionary) == 8 for fit in fits)
    yield "the README's example: complete runs of 100", wins, f"100: {verdict(wins == 100)}"

    problems = (replace(SIX[2], atoms="Gaussian", close_pairs=5).draw(rng) for _ in range(RUNS))
    mean = fmean([count_found(phi, learn(y, 48, 4).dictionary) for phi, y in problems])
    yield (
        "five pairs at overlap 0.9: atoms found of 48",
        f"{mean:.1f}",
        f"46: {verdict(mean >= 46)}",
    )

    for name, signals in (("patches", patches(10_000).signals), ("digits", load_digits().data.T)):
        ratios = [_held_out_ratio(rng.permutation(signals, axis=1)) for _ in range(10)]
        result = f"{np.mean(ratios):.2f}, at worst {max(ratios):.2f}"
        yield f"{name}: held-out error over `ksvd`'s", result, f"1: {verdict(max(ratios) <= 1)}"

    alarms = 0
    for decay in np.resize([1, 0.95, 0.8, 0.5], 100):
        recipe = random_recipe(rng)
        scales = kl.random_orthonormal(recipe.dimension) * decay ** np.arange(recipe.dimension)
        noise = scales @ rng.normal(size=(recipe.dimension, min(recipe.n_signals, 3000)))
        alarms += diagnose(noise, learn(noise, recipe.n_atoms, recipe.sparsity)).beats_gaussian
    yield "Gaussian data: runs of 100 that beat the Gaussian", alarms, f"0: {verdict(not alarms)}"


def _held_out_ratio(signals: np.ndarray) -> float:
    seen, unseen = np.array_split(signals, 2, axis=1)
    ours, plain = learn(seen, 100, 4), kl.ksvd(seen, 100, 4)
    tests = (ours.dictionary, unseen - ours.offset[:, None]), (plain.dictionary, unseen)
    errors = [np.sum((y - psi @ kl.omp(psi, y, 4)) ** 2) for psi, y in tests]
    return float(errors[0] / errors[1])


def _times(rng: Rng) -> Rows:
    for sizes in ((8, 16, 1, 2000), (64, 128, 4, 20_000), (64, 256, 6, 100_000)):
        (d, K, S, N), (phi, signals) = sizes, Planted(*sizes, decibels=20).draw(rng)
        fit, seconds = _timed(learn, signals, K, S)
        model = phi, kl.geometric_decay(2 * S, 0.5, 0.9), S, N, kl.gaussian_noise(d, 0.1 / d**0.5)
        calls = (KSVD(K, n_nonzero_coefs=S).fit, signals.T), (diagnose, signals, fit)
        times = [seconds, *(_timed(*call)[1] for call in calls), _timed(forecast, *model)[1]]
        yield f"{d} × {K}, {S}, {N:,}", *map(duration, times)
