"""How soon K-SVD reaches the errors that SPAMS's online method reaches, on image patches."""

from collections.abc import Iterator
from functools import partial

from benchmarks.peers import errors_of, ksvd, train_dl
from benchmarks.problems import patches
from benchmarks.race import race
from benchmarks.tables import against, print_table

BATCHES = (25, 50, 100, 200, 400, 800)  # of 512 signals each, SPAMS's default
WARM_UPS = (0, 2, 3, 4, 6, 8, 10, 12, 15, 18, 22, 26, 32, 40, 50, 64)
JUDGES = ("ksvdlib's coder", "SPAMS's coder")
HEADERS = (
    *("judged by", "SPAMS's batches", "its error", "its time"),
    *("least warm_up", "our error", "our time", "SPAMS ÷ ksvdlib"),
)


def report() -> None:
    print_table("Time to a given error on patches, one thread", HEADERS, _rows())


def _rows() -> Iterator[tuple[object, ...]]:
    problem = patches(40_000)
    online = {str(n): partial(train_dl, problem, iter=n, numThreads=1) for n in BATCHES}
    warmed = {f"w{n}": partial(ksvd, problem, warm_up=n, max_iter=1) for n in WARM_UPS}
    laps = race({**online, **warmed})
    errors = {name: errors_of(lap.result, problem) for name, lap in laps.items()}
    for index, judge in enumerate(JUDGES):
        for theirs in online:
            goal = judge, theirs, f"{errors[theirs][index]:.5f}", laps[theirs]
            ours = next((n for n in warmed if errors[n][index] <= errors[theirs][index]), None)
            if ours is None:
                yield *goal, "none tried", "", "", against(0, 1)
            else:
                times = against(laps[theirs].median / laps[ours].median, 1)
                yield *goal, ours[1:], f"{errors[ours][index]:.5f}", laps[ours], times
