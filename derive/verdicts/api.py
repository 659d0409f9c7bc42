"""`prove`, for Python programs and notebooks."""

from collections.abc import Mapping
from typing import Any

from derive.terms import Claim, InputError, declare
from derive.verdicts.requirements import justify
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.written import WrittenClaim, judge, looks_like_latex

_DEFAULTS = Options()


class Answer(Verdict):
    """A verdict that is true only if the claim was proved, so that `assert prove(...)` means what it says."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return self.verdict == "proved"


def prove(
    claim: Any,
    kinds: Mapping[str, str] | None = None,
    /,
    *,
    assume: Any = (),
    latex: bool | None = None,
    preamble: str = "",
    explain: bool = False,
    timeout: float = _DEFAULTS.timeout,
    instances: int = _DEFAULTS.instances,
    digits: int = _DEFAULTS.digits,
    seed: int = _DEFAULTS.seed,
    **more_kinds: str,
) -> Answer:
    """Decide a claim given as text, LaTeX or SymPy, under the hypotheses in `assume`.

    >>> prove("sqrt(x)**2 == x", x="nonnegative").verdict
    'proved'
    >>> prove("sqrt(x)**2 == x", x="real").verdict
    'conditional'

    Each variable of a string gets its kind by keyword, or in `kinds` if its name is no keyword. SymPy's symbols bring
    their own. A backslash, a brace or a dollar sign makes the strings LaTeX; `latex` says so outright.
    A claim that cannot be read has the verdict `error`.
    """
    if not 0 < timeout <= 86_400 or instances < 0:
        raise ValueError("timeout is a positive number of seconds, at most a day, and instances is not negative")
    options = Options(timeout=timeout, instances=instances, digits=digits, seed=seed, explain=explain)
    kinds = {**(kinds or {}), **more_kinds}
    for name, kind in kinds.items():
        if not isinstance(kind, str):
            raise TypeError(f"{name}={kind!r} is neither an option of prove nor a kind, such as {name}='real'")
    formulas = [*(assume if isinstance(assume, list | tuple) else [assume]), claim]
    service = Service(1)
    if all(isinstance(formula, str) for formula in formulas):
        latex = looks_like_latex(*formulas) if latex is None else latex
        written = WrittenClaim(claim, kinds, tuple(formulas[:-1]), latex, preamble)
        [verdict] = service.batch(judge, [written], options, remember=False)
        return Answer(*verdict)
    try:
        return Answer(*service.decide(_from_sympy(formulas, kinds, service), options))
    except InputError as error:
        return Answer("error", str(error))


def _from_sympy(formulas: list[Any], kinds: dict[str, str], service: Service) -> Claim:
    """Text among the formulas sees SymPy's symbols by name."""
    from derive.readers.sympy.reader import SympyReader
    from derive.readers.text import read_text

    reader = SympyReader()
    read = {place: reader.read(formula) for place, formula in enumerate(formulas) if not isinstance(formula, str)}
    symbols = {symbol.name: symbol for term in read.values() for symbol in Claim(term).variables}
    if twice := sorted(kinds.keys() & symbols.keys()):
        raise InputError(f"{twice[0]} is a SymPy symbol, so its kind comes from its own assumptions")
    scope = declare(kinds) | symbols
    terms = [read[place] if place in read else read_text(formula, scope) for place, formula in enumerate(formulas)]
    justify(reader, terms[:-1], service)
    return Claim(terms[-1], (*reader.conditions(terms), *terms[:-1]))
