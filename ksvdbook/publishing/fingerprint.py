"""A digest of everything outside a chapter that its outputs depend on.

jupyter-cache looks at the cells alone, so it would keep a chapter's outputs after an edit to the
library. Keying on the imports instead of the whole tree lets one figure change without rerunning
the other chapters.
"""

import ast
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

import ksvdbook
from ksvdbook.notebook.settings import book_seed

PACKAGES = ("ksvdlib", "ksvdbook")
PACKAGE_ROOT = Path(ksvdbook.__file__).parent.parent
COMPUTING_LIBRARIES = ("numpy", "scipy", "numba", "sympy", "matplotlib")


def fingerprint(cells: Iterable[str], root: Path = PACKAGE_ROOT) -> str:
    """Digest the project's modules that `cells` import, however indirectly, and the seed."""
    pending = {name for cell in cells for name in _cell_imports(cell)}
    sources: dict[str, str] = {}
    seen: set[str] = set()
    while pending:
        seen.add(name := pending.pop())
        path = root.joinpath(*name.split("."))
        path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if path.is_file():
            sources[name] = path.read_text("utf-8")
            pending |= _imports(sources[name]) - seen
    inputs = sorted(sources.items()), _library_versions(), book_seed()
    return sha256(repr(inputs).encode()).hexdigest()[:16]


@cache
def _library_versions() -> list[str]:
    return [version(library) for library in COMPUTING_LIBRARIES]


def _cell_imports(cell: str) -> set[str]:
    # Removing the magics is slow, and most cells import nothing.
    return _imports(TransformerManager().transform_cell(cell)) if "import" in cell else set()


@cache
def _imports(source: str) -> set[str]:
    """Return each name in the project that `source` imports, and the packages above it."""
    names: set[str] = set()
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return names  # Running the chapter reports this, with the cell that caused it.
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            # Ruff forbids relative imports, so these names are complete.
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                parts = (prefix + alias.name).split(".")
                if parts[0] in PACKAGES:
                    names.update(".".join(parts[: n + 1]) for n in range(len(parts)))
    return names
