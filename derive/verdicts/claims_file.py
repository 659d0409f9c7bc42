"""A line of a claims file: one JSON object, of which only the keys read here reach the prover."""

import json
import re
from typing import Any

from derive.terms import InputError, suggest
from derive.verdicts.written import WrittenClaim

_ID = re.compile(r'"id"\s*:\s*"([^"\\]*)"')


def read_line(line: str, number: int, preamble: str = "") -> tuple[Any, WrittenClaim | InputError]:
    """The line's id, by default its number, and its claim or what is wrong with it."""
    try:
        fields = _object(line)
    except InputError as error:
        return found[1] if (found := _ID.search(line)) else number, error
    try:
        return fields.get("id", number), _claim(fields, preamble)
    except InputError as error:
        return fields.get("id", number), error


def _object(line: str) -> dict[str, Any]:
    try:
        fields = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        advice = "; write each backslash twice" if "escape" in error.msg else "; write one whole object on each line"
        raise InputError(f"not JSON: {error.msg.lower().removesuffix(' at')}{advice}", error.pos) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deep, or holds too long a number") from None
    if not isinstance(fields, dict):
        raise InputError('a line is one object, such as {"vars": {"x": "real"}, "claim": "x**2 >= 0"}')
    return fields


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields and fields[key] != value:
            raise InputError(f'"{key}" is given twice')
        fields[key] = value
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_distinct)


def _claim(fields: dict[str, Any], preamble: str) -> WrittenClaim:
    given = {key: value for key, value in fields.items() if value is not None}
    latex = "latex" in given
    if latex == ("claim" in given):
        advice = "".join(f' "{key}" is ignored{near}' for key in given if (near := suggest(key, ["claim", "latex"])))
        raise InputError('give "claim" or "latex", not both' if latex else f'there is no "claim" or "latex".{advice}')
    kinds, assumed = given.get("vars", {}), given.get("assume", [])
    if not isinstance(kinds, dict):
        raise InputError('"vars" maps each name to its kind, as in {"x": "real"}')
    assumed = assumed if isinstance(assumed, list) else [assumed]
    key = "latex" if latex else "claim"
    return WrittenClaim(
        _text(given[key], f'"{key}"'),
        {name: _text(kind, f"the kind of {name}") for name, kind in kinds.items()},
        tuple([_text(hypothesis, "each hypothesis") for hypothesis in assumed]),
        latex,
        "\n".join(filter(None, [preamble, _text(given.get("preamble", ""), '"preamble"')])) if latex else "",
    )


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} must be a string")
    # JSON reads \frac, \beta, \right, \text and \nu as a control character and the rest of the word.
    if found := re.search(r"[\f\b]|\r(?=[a-z])|\t(?=ext|imes|heta|frac|ilde|au\b|op\b)|\n(?=abla|eq\b|orm\{)", value):
        raise InputError(f"{what} holds {json.dumps(found[0])[1:-1]}, a control character; write each backslash twice")
    return value
