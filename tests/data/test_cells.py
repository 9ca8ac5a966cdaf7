from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data.typing.dates import read_dates
from reportgen.data.typing.kinds import Spelling, typed
from reportgen.data.typing.numbers import Marks, numbers
from reportgen.errors import DataError

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def cells_of(texts):
    return pd.Series(texts, dtype="str")


@seeded
@given(
    st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=8),
    st.sampled_from(["{!r}", "{:.3f}", "{:+.20e}", "{:,.2f}"]),
    st.sampled_from(".,"),
)
def test_numbers_equal_those_of_python(values, style, mark):
    texts = [style.format(value) for value in values]
    expected = [float(text.replace(",", "")) for text in texts]
    if mark == ",":
        texts = [text.translate(str.maketrans(".,", ",.")) for text in texts]
    assert numbers(cells_of(texts), mark).tolist() == expected
    assert numbers(cells_of([*texts, "?"]), mark).tolist()[:-1] == expected


@seeded
@given(st.lists(st.text("0129.,-+e%$ ()/:T'", max_size=10).map(str.strip), min_size=1, max_size=5))
def test_any_cells_get_a_kind_or_a_message(texts):
    try:
        values, column = typed(cells_of(texts), None, Spelling(Marks(doubted=","), None))
    except DataError as error:
        assert any(repr(text) in str(error) for text in texts)
    else:
        assert (len(values), values.dtype == float) == (len(texts), column.kind == "number")


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["1", "?", "NA", "", "n/a", "-", "2.5"], [1, *[np.nan] * 5, 2.5], ""),
        (["1.234,5", "12,25", "7"], [1234.5, 12.25, 7], "decimal comma, grouped digits"),
        (["1,234.5", "12,34,567", "7"], [1234.5, 1234567, 7], "grouped digits"),
        (["1\u202f234", "2'500", "7"], [1234, 2500, 7], "grouped digits"),
        (["−1.5", "(2)", "3-"], [-1.5, -2, -3], ""),
        (["12%", "50 %"], [0.12, 0.5], "per cent"),
        (["$1.50", "-$2"], [1.5, -2], "currency"),
        (["12,5 kg", "3kg"], [12.5, 3], "decimal comma, with a unit"),
    ],
)
def test_numbers_are_read_as_people_write_them(column, cells, expected, note):
    values, understood = column(cells)
    np.testing.assert_equal(values.to_numpy(), expected)
    assert (understood.kind, understood.note, understood.gaps) == ("number", note, np.isnan(expected).sum())


@pytest.mark.parametrize("slip", ["12,5kg", "1O", "inf", "1e999", "<0.5", "3,5"])
def test_a_slip_among_numbers_is_an_error_with_row_and_value(column, slip):
    cells = ["1.5", "2.5", slip, "4.5"]
    with pytest.raises(DataError, match=f"'{slip}' in row 4 of t.csv, column 'x'"):
        column(cells)
    assert column(cells, categories="x")[0].tolist() == cells


def test_mixed_units_are_an_error(column):
    with pytest.raises(DataError, match="'500 g' in row 14"):
        column([f"{weight} kg" for weight in range(12)] + ["500 g"])


def test_a_bare_number_among_percentages_is_an_error(column):
    with pytest.raises(DataError, match=r"'0\.5' in row 4"):
        column(["12%", "30%", "0.5"])


def test_dotted_codes_are_not_numbers(column):
    assert column([f"10.0.{n}.1" for n in range(12)] * 2)[1].kind == "category"


def test_codes_of_numbers_and_words_are_categories(column):
    _, understood = column(["2", "4", "more"] * 5)
    assert (understood.kind, understood.note) == ("category", "mixes numbers and words")


def test_a_number_that_reads_two_ways_needs_evidence_or_a_key(table):
    for doubtful in ('x,label\n"1,234",a\n999,b\n', "x;label\n1.234;a\n999;b\n"):
        with pytest.raises(DataError, match=r"reads two ways.*decimal"):
            table(doubtful)
    assert table("x;label\n1.234;a\n999;b\n", decimal=",").frame["x"][0] == 1234
    assert table("x;y;label\n1.234;0,5;a\n999;1;b\n").frame["x"][0] == 1234
    assert table("x;y;label\n1.234;0.5;a\n999;1;b\n").frame["x"][0] == 1.234


STYLES = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d.%m.%y", "%m-%d-%y", "%d %b %Y"]
STYLES += ["%d-%b-%y", "%B %d, %Y", "%a, %d %B %Y", "%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ"]


@seeded
@given(st.lists(st.dates(date(1969, 1, 1), date(2068, 12, 31)), max_size=4), st.sampled_from(STYLES))
def test_dates_come_back_from_any_usual_spelling(days, style):
    days = [*days, date(2024, 1, 31)]
    values, _ = read_dates(cells_of([day.strftime(style) for day in days]), None)
    assert values.dt.date.tolist() == days


def test_day_and_month_are_never_guessed(column):
    cells = ["03/04/2024", "", "05/06/2024"]
    with pytest.raises(DataError, match=r"'03/04/2024' in row 2.*dates: day_first"):
        column(cells)
    values, understood = column(cells, dates="month_first")
    assert (values[0], understood.note, understood.gaps) == (datetime(2024, 3, 4), "month first", 1)


@pytest.mark.parametrize("wrong", ["01/31/2024", "30/02/2024", "soon"])
def test_a_slip_among_dates_is_an_error(column, wrong):
    with pytest.raises(DataError, match=f"'{wrong}' in row 4"):
        column(["31/01/2024", "15/02/2024", wrong])


def test_sentences_are_text_and_repeated_phrases_are_categories(column):
    values, understood = column([f"a remark on bird {n}" for n in range(9)] + [""])
    assert (understood.kind, understood.gaps, values[9]) == ("text", 1, "")
    values, understood = column(["out at sea", "on the nest", "None", "NA"] * 5)
    assert (understood.kind, understood.gaps, values[2]) == ("category", 5, "None")


ORDER = np.random.default_rng(0).permutation(60)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("n", range(60), "looks like a row number"),
        ("n", range(1060, 1000, -1), "looks like a row number"),
        ("n", [*range(30), *range(30)], "looks like a row number"),
        ("n", [n for n in range(66) if n % 11], "looks like a row number"),
        ("n", ORDER, "looks like a row number"),
        ("patientID", ORDER * 37, "looks like an id"),
        ('""', sorted(ORDER * 3), "looks like an id"),
        ("code", [f"N{n}A" for n in ORDER], "looks like an id"),
        ("Individual ID", [f"N{n // 2}" for n in ORDER], "names the subject"),
        ("region", ["south"] * 60, "has only one value"),
        ("remark", [""] * 60, "is empty"),
        ("mass", ORDER * 37, ""),
        ("mass", [n * n for n in range(60)], ""),
        ("dose", np.arange(60) / 2, ""),
        ("age", [20 + n // 3 for n in range(60)], ""),
        ("month", [*range(1, 13)] * 5, ""),
        ("body mass index", ORDER * 2, ""),
        ("shop_id", ORDER % 4, ""),
        ("pixel", [0] * 60, ""),
    ],
)
def test_ids_are_left_out_and_measurements_are_not(column, name, cells, reason):
    assert column(list(cells), name)[1].left_out == reason


def test_a_row_number_is_still_seen_after_where(table):
    rows = "".join(f"{n},{n % 3},{'ab'[n // 15]}\n" for n in range(30))
    assert table(f"n,wave,label\n{rows}", where={"wave": 1}).columns[0].left_out == "looks like a row number"


def test_a_rare_spelling_is_merged_and_a_common_one_refused(column):
    values, understood = column(["Male"] * 8 + ["male", "Ｍale."] + ["Female"] * 6)
    assert values.value_counts().to_dict() == {"Male": 10, "Female": 6}
    assert "merged" in understood.note
    assert column(["AA", "Aa", "aa"] * 4)[0].nunique() == 3
    assert column(["Male", "male"] * 4, categories=["x"])[0].nunique() == 2
    with pytest.raises(DataError, match="may or may not mean"):
        column(["Male", "male"] * 4)
