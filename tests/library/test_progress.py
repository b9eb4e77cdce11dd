import io
import sys

import pytest
from tqdm import auto, notebook

from ksvdlib._progress import progress_bar


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "shown", "delay", "seen"),
    [
        (Terminal, True, 1e-9, True),
        (Terminal, True, 60, False),
        (Terminal, False, 0, False),
        (io.StringIO, True, 1e-9, False),
        (io.StringIO, True, 0, True),
    ],
)
def test_only_a_long_run_in_a_terminal_has_a_bar_unasked(stream, shown, delay, seen, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream())
    with progress_bar("Work", shown, delay) as advance:
        advance(0.02)
    assert ("Work: 100%" in sys.stderr.getvalue()) if seen else not sys.stderr.getvalue()


def test_in_a_notebook_a_run_that_ends_early_leaves_a_full_green_bar(monkeypatch):
    shown = []
    monkeypatch.setattr(auto, "tqdm", notebook.tqdm)
    monkeypatch.setattr(notebook, "_display", shown.append)
    with progress_bar("Work", True, 1e-9) as advance:
        advance(0.02)
    ((_, bar, _),) = (box.children for box in shown)
    assert (bar.bar_style, bar.value) == ("success", bar.max)
