"""The store saves searches, and nothing in it can give a wrong verdict."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from derive.numeric import Explorer
from derive.paper.check import trials
from derive.paper.check.run import PaperChecker
from derive.paper.model.paper import Paper
from derive.paper.source.finding import read_document
from derive.readers.text import read_claim
from derive.runtime import store, workers
from derive.runtime.records import decode, encode
from derive.search.loop import Search
from derive.terms import InputError
from derive.verdicts import failures
from derive.verdicts.decide import decide, resuming
from derive.verdicts.service import Service
from derive.verdicts.stored import decide_with_store
from derive.verdicts.verdict import Options, Verdict

KINDS = dict.fromkeys("abc", "positive") | {"x": "real"}
OPTIONS = Options(timeout=100, instances=3, effort=1)
TRUE = read_claim("a**2/b + b**2/c + c**2/a >= a + b + c", KINDS)
FALSE = read_claim("a**2/b + b**2/c + c**2/a >= 1.0001*(a + b + c)", KINDS)
RARELY_FALSE = read_claim("10*a <= 24.99*a**2 + 1", KINDS)
OPEN = read_claim("sin(x)**2 != 1 + 10**(-90)*x**2*sin(1/(1 + x**2))**2 - exp(-10**9)", KINDS)
QUICK = OPTIONS._replace(effort=0)


def key(claim, options=OPTIONS):
    return store.key_of((claim, options._replace(timeout=0.0)))


@pytest.fixture
def calls(monkeypatch):
    """The searches that are made: for a proof, and for a counterexample."""
    made = []
    for owner, name in ((Search, "prove"), (Explorer, "counterexample")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, f=original, name=name: made.append(name) or f(*args))
    return made


def again(claim, calls, options=OPTIONS):
    first = decide_with_store(claim, options)
    calls.clear()
    second = decide_with_store(claim, options)
    assert first._replace(seconds=0) == second._replace(seconds=0)
    return second


def test_a_stored_proof_needs_no_search_and_is_still_cross_checked(entries, calls):
    verdict = again(TRUE, calls)
    assert (verdict.verdict, verdict.instances, "prove" in calls, len(entries())) == ("proved", 3, False, 1)


def test_a_stored_counterexample_needs_no_search(entries, calls):
    assert (again(RARELY_FALSE, calls).verdict, calls) == ("refuted", [])


def test_what_is_quick_to_find_is_not_stored(entries):
    verdicts = [decide_with_store(read_claim(text, KINDS), OPTIONS).verdict for text in ("a + a == 2*a", "a > 1")]
    assert (verdicts, entries()) == (["proved", "refuted"], [])


def test_a_failure_is_kept_for_its_budget_and_its_version(entries, calls, monkeypatch):
    assert (again(OPEN, calls, QUICK).verdict, calls) == ("unknown", [])
    assert store.recall(key(OPEN, QUICK)) and not store.recall(key(OPEN, OPTIONS))
    monkeypatch.setattr(store, "_VERSION", "another")
    assert not store.recall(key(OPEN, QUICK))


def test_the_version_follows_the_code_and_the_rules(tmp_path):
    for name in ("one.py", "two.rules"):
        before = sorted(store._stamps(str(tmp_path)))
        (tmp_path / name).write_text("#")
        assert sorted(store._stamps(str(tmp_path))) != before


@pytest.mark.parametrize(("waited", "worked", "limit"), [(1, 1, 1000), (4, 4, 4), (4, 1, 1)])
def test_a_search_that_the_clock_cut_is_made_again_with_more_time(entries, monkeypatch, waited, worked, limit):
    wall, processor = iter([0.0, waited]), iter([0.0, worked])
    clocks = {"monotonic": wall.__next__, "process_time": processor.__next__}
    monkeypatch.setattr(failures, "time", type("Clocks", (), clocks))
    failures.keep_failure("key", "nothing", [], failures.Stopwatch(4.0))
    timeouts = [timeout for timeout in (1, 4, 8, 1000) if failures.failure_in(store.recall("key"), [], timeout)]
    assert max(timeouts) == limit


def forgeries():
    proof = store.recall(key(TRUE))["proof"]
    yield {"proof": proof}
    yield {"proof": proof | {"steps": [["Evident", []], ["Certificate", "proved", {"step": 0}, [], {"term": 0}, []]]}}
    yield {"proof": proof | {"steps": [["Certificate", "vacuous", 1, 2, 3, 4]]}}
    yield {"proof": proof | {"steps": proof["steps"][:-1]}}
    yield {"proof": 3}
    yield {"failure": encode(Verdict("proved"), [Verdict]), "limit": None}
    yield {"failure": encode(Verdict("refuted"), [Verdict]), "limit": None}
    yield store.recall(key(RARELY_FALSE))
    yield {"point": encode(tuple((("positive", free), -1) for free in TRUE.variables), [])}
    yield {"point": encode(tuple((("positive", free), "text") for free in TRUE.variables), [])}


def test_a_forged_entry_changes_no_verdict(entries):
    rarely = read_claim("a**2/b + b**2/c + c**2/a >= a + b + c + 1 - 10**6*(a - 77)**2", KINDS)
    assert [decide_with_store(claim, OPTIONS).verdict for claim in (TRUE, RARELY_FALSE)] == ["proved", "refuted"]
    unaided = decide_with_store(rarely, QUICK).verdict
    assert unaided != "proved"
    for entry in list(forgeries()):
        for claim, options, verdict in ((TRUE, OPTIONS, "proved"), (FALSE, QUICK, "refuted"), (rarely, QUICK, unaided)):
            store.keep(key(claim, options), entry)
            assert decide_with_store(claim, options).verdict == verdict


def test_an_entry_that_is_moved_is_no_entry(entries):
    store.keep("one", 1)
    [first] = entries()
    store.keep("two", 2)
    [second] = set(entries()) - {first}
    second.write_bytes(first.read_bytes())
    assert (store.recall("one"), store.recall("two")) == (1, None)


def test_the_store_is_bounded_and_may_be_written_side_by_side(entries, monkeypatch):
    monkeypatch.setattr(store, "FOLDER_BYTES", 5000)

    def written_and_read(count):
        store.keep(str(count % 600), [count % 600] * 50)
        return store.recall(str(count % 600)) in (None, [count % 600] * 50)

    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(written_and_read, range(1200)))
    store.keep("large", "x" * 5000)
    store.keep("last", 1)
    assert 100 < len(entries()) <= 256
    assert (store.recall("large"), store.recall("last")) == (None, 1)


@pytest.mark.parametrize(
    ("setting", "ci", "is_on"), [(None, None, True), ("off", None, False), (None, "true", False), ("on", "true", True)]
)
def test_when_it_is_on(entries, monkeypatch, setting, ci, is_on):
    for name, value in (("DERIVE_STORE", setting), ("CI", ci)):
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)
    store.keep("key", 1)
    assert bool(entries()) == is_on


def test_keys_are_the_same_in_every_process():
    value = "(read_claim('x > 1', {'x': 'real'}), frozenset('abcdefgh'))"
    code = "from derive.readers.text import read_claim; from derive.runtime.store import key_of\n"
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{code}print(key_of({value}))"], text=True, cwd=Path(__file__).parents[2]
    )
    assert printed.strip() == store.key_of((read_claim("x > 1", {"x": "real"}), frozenset("hgfedcba")))
    assert printed.strip() != store.key_of((read_claim("x > 1", {"x": "positive"}), frozenset("abcdefgh")))


@pytest.mark.parametrize("root", [["Popen", ["ls"]], ["term", 0], ["object", 0], ["Verdict", []], ["fraction", [1, 0]]])
def test_only_the_listed_records_are_built(root):
    with pytest.raises(InputError, match="damaged"):
        decode({"terms": [], "objects": [], "root": root}, [Verdict])


def checked(text):
    document = read_document("a.tex", load=lambda _: text)
    return [step.outcome.verdict for step in PaperChecker(QUICK, jobs=0).check(Paper(document)).steps]


def test_a_step_repeats_no_trial_when_its_context_is_edited(entries, monkeypatch):
    text = r"Let $y \ge 2x$ and $z = %d$. Then \[ y + 1 > 2x. \]"
    assert checked(text % 1) == ["proved"]
    monkeypatch.setattr(trials, "screen", lambda *_: pytest.fail("a trial was repeated"))
    assert checked(text % 2) == ["proved"]


def test_an_edited_step_is_judged_before_the_familiar_ones(entries, monkeypatch):
    text, ranks = r"\[ x + x = 2x \] \[ y + %d > y \]", []
    checked(text % 1)
    submit = Service.submit
    monkeypatch.setattr(workers, "_idle", [])  # No later test gets a worker that has this store.
    monkeypatch.setattr(Service, "submit", lambda *args: ranks.extend(args[4:5]) or submit(*args))
    PaperChecker(QUICK, jobs=1).check(Paper(read_document("a.tex", load=lambda _: text % 2)))
    assert ranks == [1, 0]


@pytest.mark.parametrize("counts", [[8, 0], [0, 8], [0, 0], "text"])
def test_forged_trials_neither_check_nor_flag_a_step(entries, monkeypatch, counts):
    text = r"\[ y \le 2x \] \[ (a + b)^2 = a^2 + 2ab + b^2 \] \[ \sqrt{-1 - t^2} \ge 0 \]"
    honest = checked(text)
    monkeypatch.setattr(store, "recall", lambda _: _Always(counts=counts))
    for verdict, forged in zip(honest, checked(text), strict=True):
        assert forged in (verdict, "open", "unknown")


class _Always(dict):
    def get(self, *_):
        return self["counts"]


def test_a_search_with_more_effort_goes_on_from_the_last(calls):
    afresh, whole = decide(OPEN, QUICK), len(calls)
    with resuming():
        assert decide(OPEN, QUICK._replace(brief=True)).verdict == "unknown"
        assert decide(OPEN, QUICK)._replace(seconds=0) == afresh._replace(seconds=0)
    assert len(calls) == 2 * whole
