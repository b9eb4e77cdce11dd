"""Print results as Markdown, so that docs/speed.md can take them as they are."""

from collections.abc import Iterable, Sequence
from statistics import median


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n{'|---' * len(headers)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def duration(seconds: float) -> str:
    """Format a time to three figures."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def median_and_spread(seconds: Sequence[float]) -> str:
    """Format the median, and half of the range as a share of it."""
    middle = median(seconds)
    return f"{duration(middle)} ±{(max(seconds) - min(seconds)) / 2 / middle:.0%}"


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def against(ratio: float, target: float = 0) -> str:
    """Format a ratio of times, with the least that it should be, if there is one."""
    figure = f"{ratio:.0f}×" if ratio >= 100 else f"{ratio:.3g}×"
    return f"{figure} (≥ {target}: {verdict(ratio >= target)})" if target else figure
