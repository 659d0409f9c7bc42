"""Equal rational functions have one key, also where the gcd is spared."""

from random import Random

from derive.kernel.normal.value import NOUGHT, UNIT, Value, total

X, Y, FAR = map(Value.atom, (0, 1, 60))


def test_each_operation_leaves_lowest_terms():
    rng, values = Random(0), [X, Y, FAR, X + 1, Y * 2 - X, (X - Y) / (X * 3), NOUGHT, UNIT * -2]
    for _ in range(300):
        a, b, n = rng.choice(values), rng.choice(values), rng.randint(-2, 2)
        results = [a + b, a - b, a * b, -a, a + n, a * n, a ** abs(n), *([a / b, b**n] if len(b) else ())]
        for result in [*results, *([a / n] if n else ())]:
            assert result.key == Value(result.size, result.top, result.bottom).key
        values += [each for each in results if len(each.key) < 60]


def test_a_power_is_replaced_across_missing_terms():
    assert (X**7 + Y * X**2).with_power(0, 2, Y + 1).key == (X * (Y + 1) ** 3 + Y * (Y + 1)).key
    assert (FAR**5 * X).with_power(60, 2, Y).key == (FAR * X * Y**2).key


def test_a_long_sum():
    assert total(X * k for k in range(200)).key == (X * 19_900).key
