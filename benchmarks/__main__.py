"""Print the tables of docs/speed.md: all of them, or those of the modules named."""

import os
import platform
import re
import subprocess
import sys
from argparse import ArgumentParser
from importlib.metadata import version
from pathlib import Path

import numpy  # noqa: F401 (loads the BLAS that is inspected below)
from threadpoolctl import threadpool_info

from ksvdlib._threads import usable_cores

REPORTS = (
    *("coding", "learning", "convergence", "scaling", "phases", "exact", "startup", "functions"),
    "recovery",
    *("build", "site", "widgets", "chapters", "marking"),
)
PACKAGES = ("numpy", "numba", "spams-bin", "dictlearn", "scikit-learn")


def main() -> int:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(REPORTS))
    names = parser.parse_args().names or REPORTS
    if unknown := set(names) - set(REPORTS):
        parser.error(f"there is no {', '.join(unknown)}. Choose from {', '.join(REPORTS)}")

    # SPAMS brings an old OpenBLAS, which takes a newer processor for a very old one.
    architecture = threadpool_info()[0].get("architecture", "")
    environment = {"OPENBLAS_CORETYPE": architecture, **os.environ}
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    print(
        *processor,
        f"{usable_cores()} cores",
        f"OpenBLAS kernels for {architecture}",
        f"Python {platform.python_version()}",
        *(f"{package} {version(package)}" for package in PACKAGES),
        sep=", ",
        flush=True,
    )
    # Each report has a process of its own, so that none inherits another's memory or threads.
    programs = (f"from benchmarks.{name} import report; report()" for name in names)
    runs = [subprocess.run([sys.executable, "-c", each], env=environment) for each in programs]
    return any(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main())
