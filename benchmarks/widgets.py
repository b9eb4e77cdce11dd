"""Move every widget's controls in a fresh kernel, and time each redraw."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

import ipywidgets as widgets
import jupytext
import numpy as np
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell

from benchmarks.tables import duration, print_table, verdict
from ksvdbook.notebook.controls import positions

BOOK = Path(__file__).parent.parent / "book"
MOST_SECONDS = 0.3
RANDOM_MOVES = 8
FIRST_CELL = (
    "from ipywidgets import Widget; _built = []; Widget.on_widget_constructed(_built.append)"
)
LAST_CELL = "from benchmarks.widgets import print_redraws; print_redraws(_built)"


def report() -> None:
    pages = [page for page in sorted(BOOK.glob("*.md")) if "\nexplore(" in page.read_text("utf-8")]
    print_table(
        f"A widget under a kernel: every redraw within {duration(MOST_SECONDS)}",
        ["chapter", "widgets", "moves", "median", "worst", "worst setting", "target"],
        map(_row, pages),
    )


def print_redraws(built: Sequence[widgets.Widget]) -> None:
    """In a chapter's kernel, print the seconds and the setting of each move of each widget."""
    print(json.dumps([list(_redraws(box)) for box in built if isinstance(box, widgets.VBox)]))


def _row(page: Path) -> list[object]:
    notebook = jupytext.read(page)
    notebook.cells = [new_code_cell(FIRST_CELL), *notebook.cells, new_code_cell(LAST_CELL)]
    client = NotebookClient(notebook, timeout=None, shutdown_kernel="immediate")
    client.execute(cwd=BOOK, transport_encryption="auto")
    figures = json.loads("".join(output.text for output in notebook.cells[-1].outputs))
    moves = [move for figure in figures for move in figure]
    middle, (worst, setting) = median(seconds for seconds, _ in moves), max(moves)
    times = duration(middle), duration(worst)
    return [page.stem, len(figures), len(moves), *times, setting, verdict(worst <= MOST_SECONDS)]


def _redraws(box: widgets.VBox) -> Iterator[tuple[float, str]]:
    """Take each control to both ends, then move random controls to random positions."""
    *controls, picture, _ = box.children
    sent: list[float] = []
    # A widget tells the front end of a change before it tells its observers.
    picture.observe(lambda _: sent.append(perf_counter()), "value")
    rng = np.random.default_rng()
    moves = [(control, end) for control in controls for end in (0.0, 1.0)]
    moves += [(controls[n], rng.random()) for n in rng.integers(len(controls), size=RANDOM_MOVES)]
    for control, share in moves:
        trait, grid = _grid(control)
        place = grid[round(share * (len(grid) - 1))]
        if getattr(control, trait) != place:
            start = perf_counter()
            setattr(control, trait, place)
            setting = ", ".join(map(_reading, controls))
            if not picture.value:
                raise RuntimeError(f"no picture was drawn at {setting}")
            # Nothing is sent if two settings give the same picture.
            yield (sent.pop() if sent else perf_counter()) - start, setting


def _grid(control: widgets.Widget) -> tuple[str, Sequence[object]]:
    """Return the trait that the front end sets, and the values that it can give it."""
    if hasattr(control, "options"):
        return "index", range(len(control.options))
    return "value", positions(control.description, control)[1]


def _reading(control: widgets.Widget) -> str:
    return f"{control.description} = {getattr(control, 'label', control.value)}"
