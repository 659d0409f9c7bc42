import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy

from derive import prove


def test_square_root_needs_its_domain():
    assert prove("sqrt(x)**2 == x", x="nonnegative").verdict == "proved"
    assert prove("sqrt(x)**2 == x", x="real").verdict == "conditional"
    assert prove("sqrt(x)**2 == x", x="real", assume="x >= 1").verdict == "proved"


def test_only_a_proof_is_true():
    assert prove("1 < 2")
    assert not any([prove("2 < 1"), prove("x/x == 1", x="real"), prove("x > 0")])


def test_the_failing_part_of_a_chain_is_named():
    assert "the part that fails is x**2 <= x\n" in repr(prove("0 <= x**2 <= x", x="real"))


def test_latex():
    assert prove(r"\hat L \le \hat L + \eta", {r"\hat L": "real", r"\eta": "positive"})
    assert prove(r"\sq{x} \ge 0", x="real", preamble=r"\newcommand{\sq}[1]{#1^2}")
    assert prove("2x > x", x="real", latex=True).verdict == "refuted"


def test_a_variable_named_like_an_option():
    assert prove("seed + claim > 0", {"seed": "positive"}, claim="positive")


def test_sympy():
    x, y = sympy.symbols("x y", real=True)
    z = sympy.Symbol("z", negative=True)
    assert prove(2 * x * y <= x**2 + y**2)
    assert prove(x <= x**2).verdict == "refuted"
    assert prove(x <= x**2, assume=[x >= 1]) and prove(x <= x**2, assume="x >= 1")
    assert prove(x * z <= z, assume=x >= 1)
    assert "own assumptions" in prove(x <= x**2, x="positive").message
    assert "collapsed" in prove(x**2 >= 0).message


def test_a_wrong_call_raises():
    with pytest.raises(TypeError, match="timout=3"):
        prove("1 < 2", timout=3)
    with pytest.raises(ValueError, match="timeout"):
        prove("1 < 2", timeout=0)


def test_in_threads():
    with ThreadPoolExecutor(2) as threads:
        verdicts = threads.map(lambda c: prove(f"x**2 + 1 >= {c}*x", x="real").verdict, range(5))
        assert list(verdicts) == ["proved"] * 3 + ["refuted"] * 2


def test_a_script_with_no_guard_runs_once_under_spawn(tmp_path):
    (tmp_path / "script.py").write_text(
        "import multiprocessing, derive\n"
        "multiprocessing.set_start_method('spawn')\n"
        "print('started')\n"
        "print(derive.prove('x < x + 1', x='real').verdict)\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True) == "started\nproved\n"


def test_a_notebook_gets_typeset_mathematics():
    shown = prove("sqrt(x) <= x", x="real", assume="x > 0")._repr_markdown_()
    assert shown.startswith("**refuted**\n\n$$\\sqrt{x} \\le x$$\n\nassuming $x > 0$\n\nfalse at $x$ = ")


def test_in_a_notebook_text_stays_text():
    shown = prove("x > 0", x="<b>$[a](b)")._repr_markdown_()
    assert shown.startswith("**error**")
    assert not any(markup in shown for markup in ("<b>", "$", "[a]"))
