import pytest

from hyperagents import parts


@parts.jitable
def refuse(count):
    if count:
        raise ValueError("refused")


@parts.jitable
def count_odd(end):
    odd = [number for number in range(end) if number % 2]
    refuse(len(odd))
    return len(odd)


@parts.compiled
def count_odd_below(end):
    return count_odd(end)


@parts.compiled
def count_even_below(end):
    even = [number for number in range(2, end) if number % 2 == 0]
    refuse(len(even))
    return len(even)


@pytest.mark.parametrize("count", [count_odd_below, count_even_below])
def test_an_error_after_a_comprehension_with_a_condition_is_raised(count):
    assert count(1) == 0
    with pytest.raises(ValueError, match="refused"):
        count(4)
