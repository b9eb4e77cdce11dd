"""Share spans of signals among as many threads as NumPy's linear algebra may use.

So OMP_NUM_THREADS and threadpoolctl set the number for both. The spans do not depend on it, and
neither do the results. A call from a thread of the caller's own starts no more.
"""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import current_thread, main_thread
from typing import Any, TypeVar

Part = TypeVar("Part")

_SPAN_OPERATIONS = 8 * 10**7  # a millisecond or two: long enough to pay for a change of thread
_SPAN_ENTRIES = 2**18  # a span may be copied


def map_spans(
    work: Callable[[slice], Part],
    shape: tuple[int, ...],
    cost: int,
    gather: Callable[[Iterator[Part]], Any] = list,
) -> Any:
    """Return `gather` of `work(span)`, in order, over d × N signals that each take `cost`."""
    dimension, n_signals = shape
    most = min(_SPAN_OPERATIONS // cost, _SPAN_ENTRIES // dimension)
    length = max(2 ** most.bit_length(), 512)  # a power of two, so that blocks divide it
    spans = [slice(start, min(start + length, n_signals)) for start in range(0, n_signals, length)]
    with blas_on_one_thread() as n_threads:
        if n_threads == 1 or len(spans) == 1:
            return gather(map(work, spans))
        pool = ThreadPoolExecutor(n_threads)
        try:
            return gather(pool.map(work, spans))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt need not wait for a span


@contextmanager
def blas_on_one_thread() -> Iterator[int]:
    """Yield how many threads BLAS had. Once woken they spin for a while, and would hinder ours."""
    if current_thread() is not main_thread() or not main_thread().is_alive():
        yield 1
        return
    counts = [(library, library.num_threads) for library in _blas_libraries()]
    threaded = [(library, count) for library, count in counts if count > 1]
    try:
        for library, _ in threaded:
            library.set_num_threads(1)
        yield min(count for _, count in counts) if counts else os.cpu_count() or 1
    finally:
        for library, count in threaded:
            library.set_num_threads(count)


@cache
def _blas_libraries() -> list[Any]:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers
