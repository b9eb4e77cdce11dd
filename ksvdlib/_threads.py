"""Share spans of signals among as many threads as NumPy's linear algebra may use.

So OMP_NUM_THREADS and threadpoolctl set the number for both. The spans do not depend on it, and
neither do the results.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from threading import Lock
from typing import Any, TypeVar

Result = TypeVar("Result")

_SPAN_OPERATIONS = 4 * 10**7  # about a millisecond: long enough to pay for a change of thread
_SPAN_ENTRIES = 2**18  # a span may be copied
_reading_limit = Lock()


def map_spans(
    work: Callable[[slice], Result], shape: tuple[int, ...], cost: int
) -> Iterator[Result]:
    """Yield `work(span)` for consecutive spans of d × N signals, each of which takes `cost`."""
    dimension, n_signals = shape
    most = min(_SPAN_OPERATIONS // cost, _SPAN_ENTRIES // dimension)
    length = max(2 ** most.bit_length(), 512)  # a power of two, so that blocks divide it
    spans = [slice(start, min(start + length, n_signals)) for start in range(0, n_signals, length)]
    with ExitStack() as stack:
        n_threads = _take_over_threads(stack) if len(spans) > 1 else 1
        if n_threads == 1:
            yield from map(work, spans)
        else:
            pool = ThreadPoolExecutor(n_threads)
            stack.callback(pool.shutdown, cancel_futures=True)
            yield from pool.map(work, spans)


def _take_over_threads(stack: ExitStack) -> int:
    """Return how many threads BLAS has, and leave it one until `stack` closes."""
    with _reading_limit:  # a call from a second thread then finds one, and changes nothing
        counts = [library.num_threads for library in _blas().lib_controllers]
        n_threads = min(counts, default=os.cpu_count() or 1)
        if n_threads > 1:
            stack.enter_context(_blas().limit(limits=1))
    return n_threads


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
