"""What a new process waits for: the import, and Numba's compiler or its cache."""

import os
import subprocess
import sys
from collections.abc import Iterator
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.tables import median_and_spread, print_table, verdict

IMPORT = "import ksvdlib as kl"
SETUP = f"{IMPORT}; y = kl.sample_signals(kl.dirac_hadamard(4), [3, 2, 1], 500, rng=0)"
# The low limit on coherence makes it replace atoms, so that every kernel of K-SVD is needed.
KSVD = "kl.ksvd(y, 8, 2, max_iter=5, max_coherence=0.6, rng=0)"
CRITERION = "kl.criterion(kl.dirac_hadamard(4), y, 2)"
RUNS = 3


def report() -> None:
    print_table("A new process", ("first call", "Numba's cache", "time", "target"), _rows())


def _rows() -> Iterator[tuple[object, ...]]:
    with TemporaryDirectory() as folder:
        yield "`import ksvdlib`", "", *_measure("", IMPORT, [folder] * RUNS, 0.5)
        for name, call in (("ksvd", KSVD), ("criterion", CRITERION)):
            caches = [f"{folder}/{name}-{run}" for run in range(RUNS)]
            for state, target in (("empty", 20), ("warm", 2)):
                yield f"`{name}`", state, *_measure(SETUP, call, caches, target)


def _measure(setup: str, statement: str, caches: list[str], target: float) -> tuple[str, str]:
    program = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    environments = (os.environ | {"NUMBA_CACHE_DIR": cache} for cache in caches)
    command = [sys.executable, "-c", program]
    seconds = [float(subprocess.check_output(command, env=each)) for each in environments]
    return median_and_spread(seconds), f"{target} s: {verdict(median(seconds) < target)}"
