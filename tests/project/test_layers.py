"""Each layer imports only those before it, and nothing heavy is imported before it is needed."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import derive

PACKAGE = Path(derive.__file__).parent
MODULES = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
LAYERS = [
    "terms", "runtime", "printing", "kernel", "readers", "numeric", "search", "verdicts", "derivation",
    "paper", "report", "commands", "cli", "pytest_plugin", "__main__", "__init__",
]  # fmt: skip
# The numeric side checks the prover, so it shares no code with it.
ONLY_TERMS = ("derive.readers", "derive.numeric", "derive.printing")
HEAVY = {"sympy", "numpy", "scipy", "mpmath", "flint", "z3", "highspy", "clarabel", "matplotlib", "rich"}


def imports(path, module):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = module.split(".")[: -node.level] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def within(name, package):
    return f"{name}.".startswith(f"{package}.")


def allowed(module, target):
    if not within(target, "derive") or target in ("derive", "derive.__version__") or within(target, "derive.terms"):
        return True
    if within(module, "derive.readers") and within(target, "derive.printing"):  # SymPy asks our nodes for their LaTeX.
        return True
    for package in ONLY_TERMS:
        if within(module, package):
            return within(target, package)
    layer, needed = (LAYERS.index(name.split(".")[1]) for name in (module, target))
    return needed <= layer


def test_no_layer_imports_a_later_one():
    pairs = [(module, target) for module, path in MODULES.items() for target in imports(path, module)]
    assert [pair for pair in pairs if not allowed(*pair)] == []


@pytest.mark.parametrize(
    ("module", "target"),
    [
        ("terms.tree", "kernel.check"),
        ("numeric.explorer", "kernel"),
        ("readers.text", "numeric"),
        ("search.x", "report"),
    ],
)
def test_the_rule_refuses(module, target):
    assert not allowed(f"derive.{module}", f"derive.{target}")


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("import derive, derive.cli, derive.commands.prove, derive.pytest_plugin", set()),
        ("from derive import prove; assert prove('x**2 >= 0', x='real')", set()),
        (
            "from derive.verdicts.written import *\n"
            "assert judge(WrittenClaim('x + x == 2*x', {'x': 'real'}), Options())[0]",
            {"flint", "numpy", "mpmath"},
        ),
    ],
    ids=["start-up", "the caller of prove", "the worker of an easy claim"],
)
def test_heavy_libraries_are_imported_late(code, needed):
    loaded = subprocess.check_output([sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True)
    assert HEAVY & set(loaded.split()) <= needed


def test_every_library_that_is_imported_is_a_dependency():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {re.split("[<>=]", line)[0] for line in project["dependencies"]}
    used = {target.split(".")[0] for module, path in MODULES.items() for target in imports(path, module)}
    providers = packages_distributions()
    libraries = sorted(used - {"derive", *sys.stdlib_module_names})
    assert [name for name in libraries if not declared & {p.replace("_", "-") for p in providers[name]}] == []


def test_every_export_exists():
    assert [name for name in derive.__all__ if not hasattr(derive, name)] == []
    assert not hasattr(derive, "no_such_name")
