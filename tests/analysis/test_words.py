import pytest

from reportgen.analysis.prose.words import listing, number, percent


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("a", "a"),
        ("abc", "a, b and c"),
        ("abcde", "a, b, c and 2 others"),
        (["a, b", "c", "d"], "a, b; c; and d"),
    ],
)
def test_a_listing_keeps_its_names_apart(names, text):
    assert listing(names) == text


def test_rounding_misleads_nobody():
    assert number(0.6375 + 1e-15) == number(0.6375 - 1e-15)
    assert [number(-1e-9), percent(0.999), percent(0.001)] == ["0.000", "over 99%", "under 1%"]
