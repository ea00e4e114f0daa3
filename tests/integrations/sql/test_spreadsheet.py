import csv
import io
from decimal import Decimal

import pytest

from integrations.spreadsheet import to_csv


def cells(content, **dialect):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""), **dialect))


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =A1", "\tx", "＝A1", '=HYPERLINK("x","y")']
)
def test_a_formula_stays_text_in_cells_and_headers(text):
    assert cells(to_csv([text], [[text]])) == [[f"'{text}"], [f"'{text}"]]


def test_a_formula_stays_text_where_semicolons_separate_cells():
    _, row = cells(to_csv(["a", "b"], [["x", "y;=A1;@SUM(A1)"]]), delimiter=";")
    assert row == ["x,y", "'=A1", "'@SUM(A1)"]


def test_ordinary_values_are_unchanged():
    row = [-5, -1.5, Decimal("-0.10"), "-7.25", None, "김하늘", 'a "b", c', "to do:\n- one; two"]
    content = to_csv(list("abcdefgh"), [row])
    assert content.startswith(b"\xef\xbb\xbf")
    assert cells(content)[1] == ["" if each is None else str(each) for each in row]
