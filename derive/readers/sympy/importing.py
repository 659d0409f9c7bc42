"""Putting the guards of `guards` in place before an author builds a formula, without importing SymPy for them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


def guard_sympy() -> None:
    """Install the guards now if SymPy is loaded, and otherwise as soon as it is."""
    if "sympy" in sys.modules:
        import_module("derive.readers.sympy.guards")
    elif _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name == "sympy" else None
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_guard(module: ModuleType) -> None:
                execute(module)
                guard_sympy()

            spec.loader.exec_module = execute_and_guard  # type: ignore[method-assign]
        return spec
