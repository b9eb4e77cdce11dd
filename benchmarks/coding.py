"""OMP against the peers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.peers import SPAMS, coders, only
from benchmarks.problems import Problem, mixtures, random_sizes
from benchmarks.race import OURS, THREAD_COUNTS, load_kernels, race, ratio
from benchmarks.tables import against, print_table

TARGETS = {(64, 256, 8, 40_000): 4, (256, 1024, 16, 20_000): 3}
HEADERS = ("d × K, S, N", "threads", "program", "time", "MB", "error", "÷ ksvdlib")
PRODUCT = "ΦᵀY alone"


def report() -> None:
    load_kernels()
    print_table("OMP", HEADERS, _fixed_sizes())
    headers = "d × K, S, N", OURS, SPAMS, "error", "SPAMS's error", "SPAMS ÷ ksvdlib"
    print_table("OMP at random sizes, one thread", headers, map(_random_size, random_sizes(8)))


def _fixed_sizes() -> Iterator[tuple[object, ...]]:
    for sizes, target in TARGETS.items():
        problem = mixtures(*sizes)
        for n_threads in THREAD_COUNTS:
            programs = coders(problem, n_threads) | {PRODUCT: partial(_correlate, problem)}
            laps = race(programs, n_threads)
            for name, lap in laps.items():
                error = "" if name == PRODUCT else f"{_error(problem, lap.result):.5f}"
                times = against(ratio(laps, name), target * (name == SPAMS and n_threads == 1))
                yield problem, n_threads, name, lap, f"{lap.megabytes:.0f}", error, times


def _random_size(problem: Problem) -> tuple[object, ...]:
    laps = race(only(coders(problem, 1), OURS, SPAMS))
    errors = (f"{_error(problem, lap.result):.5f}" for lap in laps.values())
    return problem, *laps.values(), *errors, against(ratio(laps, SPAMS), 2.5)


def _error(problem: Problem, codes: Any) -> float:
    return problem.error(problem.dictionary @ codes)


def _correlate(problem: Problem) -> None:
    """Make the product that no OMP can avoid, in blocks that stay in the cache."""
    buffer = np.empty((512, problem.dictionary.shape[1]))
    for start in range(0, problem.signals.shape[1], len(buffer)):
        rows = problem.signals.T[start : start + len(buffer)]
        np.matmul(rows, problem.dictionary, out=buffer[: len(rows)])
