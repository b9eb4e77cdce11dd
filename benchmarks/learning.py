"""K-SVD against the peers, for the same number of iterations from the same start."""

from collections.abc import Iterator

from benchmarks.peers import APPROXIMATE, DICTLEARN, SPAMS, errors_of, learners, only
from benchmarks.problems import Problem, figure_3, mixtures, patches, random_sizes, unknown
from benchmarks.race import OURS, THREAD_COUNTS, load_kernels, race, ratio
from benchmarks.tables import against, print_table

HEADERS = (
    *("d × K, S, N", "iterations", "threads", "program", "time", "MB"),
    *("error", "with SPAMS's coder", "÷ ksvdlib"),
)


def report() -> None:
    load_kernels()
    print_table("K-SVD", HEADERS, _fixed_sizes())
    headers = "d × K, S, N", OURS, SPAMS, "error", "SPAMS's error", "SPAMS ÷ ksvdlib"
    rows = (_random_size(unknown(problem)) for problem in random_sizes(8))
    print_table("K-SVD at random sizes, 10 iterations, one thread", headers, rows)


def _fixed_sizes() -> Iterator[tuple[object, ...]]:
    for problem, n_iter, target in (
        (unknown(figure_3(16_384)), 20, 10),
        (unknown(mixtures(20, 50, 3, 1500)), 80, 3),
        (patches(40_000), 10, 2.5),
    ):
        for n_threads in THREAD_COUNTS:
            targets = {SPAMS: target, DICTLEARN: 10, APPROXIMATE: 10} if n_threads == 1 else {}
            laps = race(learners(problem, n_iter, n_threads), n_threads)
            for name, lap in laps.items():
                errors = (f"{error:.5f}" for error in errors_of(lap.result, problem))
                times = against(ratio(laps, name), targets.get(name, 0))
                yield problem, n_iter, n_threads, name, lap, f"{lap.megabytes:.0f}", *errors, times


def _random_size(problem: Problem) -> tuple[object, ...]:
    laps = race(only(learners(problem, 10, 1), OURS, SPAMS))
    errors = (f"{errors_of(lap.result, problem)[0]:.5f}" for lap in laps.values())
    return problem, *laps.values(), *errors, against(ratio(laps, SPAMS), 2.5)
