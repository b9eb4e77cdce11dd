"""Show that the checks can fail: break one formula at a time, and see what catches it.

Each line of `mutants.toml` is applied to a copy of the library. The chapter that guards the formula
runs first, and the library's tests only if the chapter passes.
"""

import re
import shutil
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from run_chapters import code_of, run_python

from ksvdlib._threads import usable_cores
from tests.site.pages import ROOT

TESTS = ["-m", "pytest", "-q", "--tb=no", "--continue-on-collection-errors", "tests/library"]


@dataclass(frozen=True)
class Mutant:
    result: str
    chapter: str
    file: str
    old: str
    new: str

    def source(self) -> str:
        original = (ROOT / "ksvdlib" / self.file).read_text("utf-8")
        if original.count(self.old) != 1:
            sys.exit(f"{self.old!r} must occur exactly once in {self.file}")
        return original.replace(self.old, self.new)


def catcher(chapter: str, changes: dict[str, str], *, with_tests: bool = True) -> str | None:
    """Return the check or test that fails once `changes` are written into the library."""
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("ksvdlib", "ksvdbook", "tests", "benchmarks", "book"):
            shutil.copytree(ROOT / part, copy / part)
        for file in ("pyproject.toml", "conftest.py"):
            shutil.copy(ROOT / file, copy)
        for file, source in changes.items():
            (copy / "ksvdlib" / file).write_text(source, "utf-8")
        run = run_python(["-"], root=copy, code=code_of(ROOT / "book" / f"{chapter}.md"))
        # A crash in a chapter does not count: the point is that a comparison notices.
        failure = re.search(r"CheckFailed: (.*)", run.stderr)
        if not failure and with_tests:
            failure = re.search(r"FAILED (\S+)", run_python(TESTS, root=copy).stdout)
    return failure[1] if failure else None


def main() -> int:
    groups = tomllib.loads(Path(__file__).with_name("mutants.toml").read_text("utf-8"))
    mutants = [
        Mutant(result, group["chapter"], *change)
        for result, group in groups.items()
        for change in group["changes"]
    ]
    sources = {mutant: mutant.source() for mutant in mutants}

    def is_caught(mutant: Mutant) -> bool:
        caught_by = catcher(mutant.chapter, {mutant.file: sources[mutant]})
        change = f"{mutant.result}: {mutant.old}  →  {mutant.new}"
        print(f"{change}\n    {caught_by or 'SURVIVED'}", flush=True)
        return caught_by is not None

    with ThreadPoolExecutor(usable_cores()) as pool:
        chapters = sorted({mutant.chapter for mutant in mutants})
        unchanged = pool.map(lambda c: catcher(c, {}, with_tests=c == chapters[0]), chapters)
        if failure := next(filter(None, unchanged), None):
            sys.exit(f"the library fails before any change: {failure}")
        caught = sum(pool.map(is_caught, mutants))
    print(f"{caught} of {len(mutants)} changes were caught")
    return 0 if caught == len(mutants) else 1


if __name__ == "__main__":
    sys.exit(main())
