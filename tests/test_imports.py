"""Imports point one way, as docs/architecture.md says."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = [  # From the top down. A module belongs to the first that it lies in.
    "ksvdbook/publishing",
    "ksvdbook/figures",
    "ksvdbook/notebook",
    "ksvdbook",
    "ksvdlib/__init__.py",
    "ksvdlib/sklearn.py",
    "ksvdlib/theory",
    "ksvdlib/learning",
    "ksvdlib",
]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("ksvdbook", "ksvdlib")
    for path in (ROOT / package).rglob("*.py")
}


def depth(module):
    return [MODULES[module].is_relative_to(ROOT / layer) for layer in LAYERS].index(True)


def imported(node):
    """The modules that the code under `node` imports when it runs, in functions too."""
    if isinstance(node, ast.Import):
        return {alias.name for alias in node.names}
    if isinstance(node, ast.ImportFrom):
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        return {name if name in MODULES else node.module for name in names}
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return set()
    return set().union(*map(imported, ast.iter_child_nodes(node)))


IMPORTS = {name: imported(ast.parse(path.read_bytes())) for name, path in MODULES.items()}
GRAPH = {name: others & set(MODULES) for name, others in IMPORTS.items()}


def test_imports_point_down_the_layers():
    pairs = [(name, other) for name, others in GRAPH.items() for other in others]
    assert ("ksvdlib.theory.radii", "ksvdlib._validation") in pairs
    assert not [(name, other) for name, other in pairs if depth(other) < depth(name)]


def test_no_modules_import_each_other_in_a_circle():
    assert set(TopologicalSorter(GRAPH).static_order()) == set(MODULES)


def test_outside_the_kernels_the_theory_and_the_base_modules_need_only_numpy_and_scipy():
    allowed = {"ksvdlib", "numpy", "scipy", *sys.stdlib_module_names}
    extras = {
        (name, other)
        for name, others in IMPORTS.items()
        if LAYERS[depth(name)] in ("ksvdlib/theory", "ksvdlib") and "._kernels" not in name
        for other in others
        if other.partition(".")[0] not in allowed or other.startswith("ksvdlib.learning")
    }
    assert extras == {
        ("ksvdlib.theory.symbolic", "sympy"),
        ("ksvdlib._threads", "threadpoolctl"),
        ("ksvdlib._progress", "tqdm.auto"),
    }


def test_importing_the_library_loads_numpy_alone():
    script = "import sys, numpy; old = {*sys.modules}; import ksvdlib; print(*{*sys.modules} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    # NumPy's random generators are written in Cython, whose runtime registers itself as modules.
    assert {name for name in packages if "cython" not in name} <= {"ksvdlib", "numpy"}
