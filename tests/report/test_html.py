"""The report of a small proofs folder: as markup, and as headless Chromium lays it out."""

import html
import json
import re
import shutil
import subprocess

import pytest

from derive.cli import main
from derive.printing.mathml import mathml
from derive.report.entries import Entry, Section
from derive.report.html import write_report
from derive.terms import variable

PROOF = """
from sympy import Eq, expand, symbols
from derive import Derivation
from derive.numeric.simulations import has_mean

x, y = symbols("x y", positive=True)
small = Derivation("Small numbers", assume=x <= 2)
given = small.cite("given", y <= x, evidence=has_mean(lambda rng, draws: rng.normal(size=draws), 0))
chain = small.calc("chain", y**2, by=given).le(x * y).le(x**2)
small.step("square", y**2 <= 4, by=chain)
small.step("long", Eq((x + y) ** 12, expand((x + y) ** 12)))
wrong = small.step("wrong", x**2 <= x)
small.step("after", x**3 <= x, by=wrong)
"""
# The report has no script and allows none, so it is measured from a page around it.
HARNESS = """<iframe src="report.html" style="width: WIDTHpx; height: 800px; border: 0"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = selector => [...page.querySelectorAll(selector)];
  const badges = () => all("article").filter(a => a.offsetHeight).map(a => a.querySelector(".badge").textContent);
  const top = element => element.getBoundingClientRect().top;
  const seen = {
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    clipped: all(".formula").filter(formula => formula.scrollWidth > formula.clientWidth).length,
    raised: all(".formula msup").map(power => top(power.lastChild) - top(power.firstChild)),
    plots: all("figure svg").map(plot => plot.getBoundingClientRect().width),
    requests: frames[0].performance.getEntriesByType("resource").length,
  };
  for (const label of all(".filter label")) { label.click(); seen[label.textContent] = badges(); }
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""
OFFLINE = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "small.py").write_text(PROOF)
    assert main(["report", str(folder), "-o", str(folder / "report.html")]) == 1
    return folder / "report.html"


def test_each_step_shows_what_was_found(report):
    page = report.read_text("utf-8")
    steps = {
        re.search("</span> <span>(.*?)<", text)[1]: text for text in re.findall("<article.*?</article>", page, re.S)
    }
    assert list(steps) == ["given", "chain[1]", "chain[2]", "square", "long", "wrong", "after"]
    for words in ("cross-checked on 50 instances", "<summary>Proof", ">chain[1]</a>", "citing given", "positive"):
        assert words in steps["square"]
    assert all(words in steps["wrong"] for words in ("false at", "<svg", "counterexample", "hypotheses fail"))
    assert "<svg" in steps["given"] and "samples" in steps["given"]
    assert "blocked" in steps["after"]


def test_the_graph_sets_citations_apart(report):
    graph = re.search("<aside.*?</aside>", report.read_text("utf-8"))[0]
    assert (graph.count('class="arc cited"'), graph.count('class="arc"')) == (2, 3)
    assert graph.count('class="band"') == 1


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("width", [1280, 375], ids=["laptop", "phone"])
def test_in_a_browser(report, width, tmp_path):
    harness = report.with_name(f"harness{width}.html")
    harness.write_text(HARNESS.replace("WIDTH", str(width)))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files", *OFFLINE.split()]
    command = ["chromium", *flags, f"--user-data-dir={tmp_path}", "--dump-dom", harness.as_uri()]
    dump = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.+?)</pre>", dump)[1]))
    assert (seen["overflow"], seen["clipped"], seen["requests"]) == (0, 0, 0)
    assert seen["raised"] and max(seen["raised"]) < 0
    assert len(seen["plots"]) == 2 and min(seen["plots"]) > 250
    assert (len(seen["all 7"]), seen["proved 4"], seen["refuted 1"]) == (7, ["proved"] * 4, ["refuted"])


def test_a_documents_text_stays_text(tmp_path):
    text = '"><script>alert(1)</script>'
    names = variable(rf"\text{{{text}}}") < variable(r"\href{javascript:alert(1)}{x}")
    first = Entry(text, text, text, text, names, text, text, (names,), notes=((text, names),))
    second = Entry("second", "unread", source=text, uses=(text,))
    write_report(tmp_path / "page.html", text, [Section(text, (first, second), text)] * 2)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<script" not in page and 'href="javascript' not in page
    assert html.escape(text) in page


def test_a_diff_marks_the_summand_that_changed(tmp_path):
    x, y, z = map(variable, "xyz")
    entry = Entry("edit", "changed", statement=x + y <= z, before=x - y <= z)
    write_report(tmp_path / "page.html", "Edits", [Section("paper.tex", (entry,))])
    marked = re.findall("<mark>(.*?)</mark>", (tmp_path / "page.html").read_text("utf-8"))
    assert [re.sub("<.*?>", "", piece) for piece in marked] == ["−y", "+y"]


@pytest.mark.parametrize("latex", [r"\unknown{x}", r"\frac{1}{", r"\left( x", "x^1^2", "{" * 5000])
def test_what_cannot_be_typeset_is_not(latex):
    assert mathml(latex) is None


def test_a_file_that_fails_is_reported_with_the_rest(tmp_path, capsys):
    (tmp_path / "broken.py").write_text("from derive import Derivation\nDerivation('Kept').step('one', '1 < 2')\n1 / 0")
    assert main(["report", str(tmp_path), "-o", str(tmp_path / "page.html")]) == 1
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "broken.py:3: ZeroDivisionError" in page and "Kept" in page
    assert "1 proved" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["absent", "-o", "page.html"], [".", "-o", "page.html"], [".", "-o", "proof.py"]])
def test_a_wrong_call_writes_nothing(words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["report", *words]) == 2
    assert not list(tmp_path.iterdir())
