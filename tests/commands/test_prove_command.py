import json

import pytest

from derive.cli import main

TRUE = {"vars": {"x": "real"}, "claim": "x**2 >= 0"}


@pytest.fixture
def prove(capsys):
    def run(*words):
        try:
            status = main(["prove", *map(str, words)])
        except SystemExit as stop:
            status = stop.code
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def prove_lines(prove, tmp_path):
    def run(*lines, words=(), encoding="utf-8", end="\n"):
        texts = [line if isinstance(line, str) else json.dumps(line) for line in lines]
        (tmp_path / "claims.jsonl").write_bytes(end.join(texts).encode(encoding))
        status, out, _ = prove("--file", tmp_path / "claims.jsonl", "--json", *words)
        return status, [json.loads(line) for line in out.splitlines()]

    return run


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        (["2*a*b <= a**2 + b**2", "--let", "a, b: real"], "proved"),
        (["3*a*b <= a**2 + b**2", "--let", "a b:real"], "refuted"),
        (["--let", "x: real", "-x<1", "--assume", "-1<x"], "proved"),
        (["x/x == 1", "--let", "x: real"], "conditional"),
        (["x == 1", "--let", "x: positive", "--assume", "x < 0"], "vacuous"),
        (["norm(A @ u) >= 0", "--let", "A: matrix[n,d]", "--let", "u: vector[d]"], "proved"),
        ([r"\frac{\eta}{2} < \eta", "--let", r"\eta: positive"], "proved"),
        ([r"\hat a_{i,j} + b > 0", "--let", r"\hat a_{i,j}, b: positive"], "proved"),
        (["$x^2 > 1$", "--let", "x: real", "--assume", r"\[ x > 1 \]"], "proved"),
        (["$1 < 2$, $2 < 1$"], "error"),
        (["2xy <= x^2 + y^2", "--latex", "--let", "x, y: real"], "proved"),
        (["x**2 >= y", "--let", "x: real"], "error"),
    ],
)
def test_one_claim(prove, words, verdict):
    status, out, _ = prove(*words)
    assert (out.splitlines()[0], status) == (verdict, int(verdict != "proved"))


def test_an_error_points_at_its_place_and_names_the_remedy(prove):
    _, out, _ = prove("x > 0", "--let", "x: real", "--assume", "x > y")
    assert out.splitlines()[2:] == ["    x > y", "        ^", "  for example, add --let 'y: real'"]


def test_macros_come_from_the_preamble(prove, tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\sq}[1]{(#1)^2}")
    assert prove(r"\sq{x - 1} \ge 0", "--let", "x: real", "--preamble", tmp_path / "macros.tex")[0] == 0


def test_readings_must_agree(prove):
    status, out, _ = prove(r"1/2n \le 1", "--let", "n: positive", "--assume", r"n \ge 1", "--json")
    assert (status, json.loads(out)["verdict"]) == (1, "error")
    assert "proved if read as 1/(2*n) <= 1" in out and "refuted if read as" in out
    assert prove(r"1/2n \ge 0", "--let", "n: positive")[0] == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "one claim or --file"),
        (["1 > 0", "--file", "claims.jsonl"], "one claim or --file"),
        (["--file", "absent.jsonl"], "absent.jsonl: no such file"),
        (["--file", "."], ".: "),
        (["--file", "claims.jsonl", "--assume", "1 > 0"], "go with one claim"),
        (["x > 0", "--let", "x real"], "a colon"),
        (["x > 0", "--let", "x: real", "--let", "x: positive"], "both real and positive"),
        (["1 > 0", "--timeout", "nan"], "--timeout"),
        (["1 > 0", "--jobs", "0"], "--jobs"),
        (["1 > 0", "--preamble", "absent.tex"], "absent.tex: no such file"),
    ],
)
def test_a_wrong_call_exits_with_2(prove, words, cause):
    status, out, err = prove(*words)
    assert (status, out) == (2, "")
    assert cause in err


def test_the_json_of_each_verdict(prove_lines):
    claims = ["x**2 >= 0", "x**2 > 0", "x/x == 1"]
    status, (proved, refuted, conditional) = prove_lines(*({**TRUE, "id": text, "claim": text} for text in claims))
    assert status == 1
    assert list(proved) == ["id", "verdict", "method", "rests_on", "instances", "seconds"]
    assert (proved["id"], proved["rests_on"], proved["instances"]) == ("x**2 >= 0", [], 50)
    assert (refuted["counterexample"], refuted["sides"]) == ({"x": "0"}, ["0", "0"])
    assert conditional["conditions"] == ["x != 0"]


def test_a_proof_without_instances_says_so(prove_lines):
    status, [line] = prove_lines(TRUE, words=["--instances", "0", "--explain"])
    assert (status, line["instances"]) == (0, 0)
    assert line["warning"] and line["explanation"]


def test_labels_never_reach_the_prover(prove_lines):
    assert prove_lines({**TRUE, "truth": "false", "witness": {"x": "1"}})[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"id": "it", "claim": "1 > 0"', "line 2, column 31: not JSON"),
        (r'{"id": "it", "latex": "1 \le 2"}', "write each backslash twice"),
        (r'{"id": "it", "latex": "\frac12 < 1"}', "write each backslash twice"),
        ('{"id": "it", "vars": {"x": "real", "x": "positive"}, "claim": "x > 0"}', '"x" is given twice'),
        ('{"id": "it", "why": ' + "[" * 100_000, "line 2"),
        ({"id": "it", "Claim": "1 > 0"}, "did you mean claim?"),
        ({"id": "it", "claim": "1 > 0", "latex": "1 < 0"}, "not both"),
        ({"id": "it", "claim": True}, '"claim" must be a string'),
        ({"id": "it", "claim": "x > 0", "vars": ["x"]}, '"vars" maps'),
        ({"id": "it", "claim": "x > 0", "vars": {"x": "postive"}}, "did you mean positive?"),
        ({"id": "it", "claim": "1 + sqr(2) > 0"}, "line 2, column 5: sqr is not declared; did you mean sqrt?"),
        ({"id": "it", "claim": "1 + 2"}, "not a statement"),
        ({"id": "it", "claim": "__import__('os').getpid() > 0"}, "line 2, column 1"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_line_costs_only_itself(prove_lines, line, message):
    status, (before, bad, after) = prove_lines(TRUE, line, TRUE, words=["--jobs", "2"])
    assert (status, before["verdict"], after["verdict"], after["id"]) == (1, "proved", "proved", 3)
    assert (bad["id"], bad["verdict"]) == ("it", "error")
    assert message in bad["message"] and "seconds" in bad


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(prove_lines, encoding):
    status, lines = prove_lines(TRUE, "", TRUE, "  ", encoding=encoding, end="\r\n")
    assert (status, [line["id"] for line in lines]) == (0, [1, 3])


def test_a_file_without_claims_is_no_success(prove_lines):
    assert prove_lines("") == (2, [])
