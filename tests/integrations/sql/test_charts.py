import warnings
from datetime import datetime

import pytest

from integrations.charts.data import chart_of
from integrations.charts.drawing import draw, figure_of
from integrations.failures import BadInput
from integrations.sql.backend import Rows


def chart(kind, columns, *rows, cut=False):
    return chart_of(Rows(columns.split(), [list(row) for row in rows], cut), kind, "제목", "en")


def test_each_number_column_is_a_series_and_namesakes_keep_their_bars():
    made = chart("bar", "name a b", ("Kim", 1, 2), ("Kim", 3, None), (None, 5, "6.5"))
    assert made.labels == ["Kim", "Kim", "(none)"]
    assert made.series == [("a", [(0, 1), (1, 3), (2, 5)]), ("b", [(0, 2), (1, None), (2, 6.5)])]
    assert made.notes[0].en == "Values left out as NULL: 1."


@pytest.mark.parametrize(("one", "two"), [("north", "south"), (2025, 2026), ("2025", "2026")])
def test_a_middle_column_of_names_splits_the_series(one, two):
    made = chart("bar", "x name y", ("a", one, 1), ("a", two, 2), ("b", two, 4), ("b", one, 3))
    assert made.series == [(str(one), [(0, 1), (1, 3)]), (str(two), [(0, 2), (1, 4)])]


def test_dates_are_a_scale_and_a_line_follows_it():
    made = chart("line", "day y", ("2027-03", 3), ("2027-01-01T09:00:00+09:00", 1), (None, 9))
    assert made.series == [("y", [(datetime(2027, 3, 1), 3), (datetime(2027, 1, 1, 9), 1)])]  # noqa: DTZ001
    assert list(figure_of(made).axes[0].lines[0].get_ydata()) == [1, 3]


def test_a_name_before_two_numbers_is_not_an_axis_of_a_scatter_chart():
    made = chart("scatter", "name x y", *((f"s{at}", at, at * 2) for at in range(11)))
    assert (made.x_name, made.y_name, made.series[0][1][10]) == ("x", "y", (10, 20))


@pytest.mark.parametrize(
    ("columns", "rows", "why"),
    [
        ("x y", [], "nothing to draw"),
        ("x y", [("a", None)], "nothing to draw"),
        ("x", [(1,)], "one column"),
        ("x y", [("a", "n/a")], "“y” holds “n/a”"),
        ("x s y", [("a", "s", 1), ("a", "s", 2)], "two values for “a”"),
        ("x y", [(at, 1) for at in range(121)], "too many bars"),
        ("x s y", [("a", f"s{at}", 1) for at in range(11)], "too many series"),
    ],
)
def test_what_cannot_be_drawn_says_why(columns, rows, why):
    with pytest.raises(BadInput, match=why):
        chart("bar", columns, *rows)


def test_part_of_a_result_is_never_drawn_as_the_whole():
    with pytest.raises(BadInput, match="too many rows"):
        chart("line", "x y", (1, 1), cut=True)


def test_bars_are_as_long_as_their_numbers_and_lie_down_under_long_labels():
    short = figure_of(chart("bar", "x y", ("a", 3), ("b", -1.5))).axes[0]
    assert [bar.get_height() for bar in short.patches] == [3, -1.5]
    long = figure_of(chart("bar", "x y", ("a" * 300, 3), ("b", None))).axes[0]
    assert [bar.get_width() for bar in long.patches] == [3, 0]
    assert [text.get_text() for text in long.texts] == ["3", "–"]


@pytest.mark.parametrize("kind", ["bar", "line", "scatter"])
def test_korean_and_dollar_signs_render(kind):
    made = chart(kind, "과목 평균 _$x", ("국어", 1, 0), ("$\\nope$ " + "뷁" * 200, 2e12, 0))
    with warnings.catch_warnings(action="error"):  # as for a missing glyph, or no room for the axes
        assert draw(made).startswith(b"\x89PNG")
