"""What every chapter uses: `check` for its claims, `explore` and `show` for its figures."""

from ksvdlib._extras import require_extra

require_extra("book", "IPython", "ipywidgets", "matplotlib")

from ksvdbook.notebook.checks import Checker, CheckFailed, check
from ksvdbook.notebook.exploring import explore, show
from ksvdbook.notebook.settings import random_generator
from ksvdbook.notebook.tables import Table, read_matrix

__all__ = [
    "CheckFailed",
    "Checker",
    "Table",
    "check",
    "explore",
    "random_generator",
    "read_matrix",
    "show",
]
