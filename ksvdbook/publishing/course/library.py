"""Keep an answer from calling the `ksvdlib` function that its question asks for."""

import pkgutil
import sys
from collections.abc import Callable, Iterable
from functools import cache, wraps
from importlib import import_module
from inspect import isfunction
from types import ModuleType
from typing import Any

import ksvdlib


class ForbiddenCall(BaseException):
    """Not an `Exception`, so that an answer's ``except Exception`` does not hide the cause."""


class LibraryGuard:
    """Wraps the functions before any of the student's code runs, so every alias is wrapped too."""

    def __init__(self, names: Iterable[str]) -> None:
        self.banned: tuple[str, ...] = ()
        self.called: set[str] = set()
        for name in set(names):
            for module, attribute in library_functions(name):
                setattr(module, attribute, self._wrap(name, getattr(module, attribute)))

    def _wrap(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def guarded(*arguments: Any, **options: Any) -> Any:
            # A function that the student may use is free to call this one.
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("ksvdlib."):
                self.called.add(name)
                if name in self.banned:
                    raise ForbiddenCall(name)
            return function(*arguments, **options)

        return guarded


def library_functions(name: str) -> list[tuple[ModuleType, str]]:
    """Find every place in `ksvdlib` that holds the function `name`, or its private kernel."""
    return [
        (module, attribute)
        for module in _modules()
        for attribute in (name, f"_{name}")
        if isfunction(getattr(module, attribute, None))
    ]


@cache
def _modules() -> list[ModuleType]:
    names = [found.name for found in pkgutil.walk_packages(ksvdlib.__path__, "ksvdlib.")]
    # Numba compiles the kernels' modules, and could not compile a wrapper.
    return [ksvdlib, *(import_module(name) for name in names if "._kernels" not in name)]
