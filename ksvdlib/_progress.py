"""A progress bar that a short run never shows, and that a run ending early leaves full."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic


@contextmanager
def progress_bar(name: str, shown: bool, delay: float = 2) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the share of the work that is done."""
    due, bar = monotonic() + delay, None

    def advance(share: float) -> None:
        nonlocal bar
        if shown and monotonic() >= due and not os.environ.get("TQDM_DISABLE"):
            from tqdm.auto import tqdm

            if bar is None:  # Unless it is asked for at once, it stays out of log files.
                options = {
                    "bar_format": "{l_bar}{bar}| {elapsed}",
                    "disable": None if delay else False,
                }
                bar = stack.enter_context(tqdm(total=100, desc=name, **options))
            bar.update(max(int(100 * min(share, 1)) - bar.n, 0))

    with ExitStack() as stack:
        yield advance
        if bar is not None:
            advance(1)
