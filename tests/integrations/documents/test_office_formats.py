"""Hangul, PowerPoint, OpenDocument and Excel files, our own and public ones."""

import json

import pytest

from integrations.documents.formats import kind_of
from integrations.documents.parsing import passages_of
from integrations.documents.sheets import sheets_of
from integrations.failures import BadInput
from tests.integrations.documents import office_files
from tests.paths import SHARED

LARGEST = 1_000_000
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared isn't here")


def text_of(name, content, largest=LARGEST):
    found = passages_of(name, content, kind_of(name, content, largest), largest)
    return " ".join(" ".join(each.text for each in found).split())


def tables_of(name, content):
    return sheets_of(name, content, kind_of(name, content, LARGEST), LARGEST)


def shared_tables(path):
    return tables_of(path, (SHARED / path).read_bytes())


@pytest.mark.parametrize("name", office_files.PROSE)
def test_prose_is_read_whatever_the_file_is_called(name):
    content = office_files.PROSE[name](["위약금은 10%로 한다.", "Notice & term: <30 days>"])
    for called in name, "download":
        assert text_of(called, content) == "위약금은 10%로 한다. Notice & term: <30 days>"


@pytest.mark.parametrize("name", office_files.ROWS)
def test_rows_are_typed_and_their_total_is_left_out(name):
    rows = [("영업", 1200.5), ("Ops", 3400), ("총무", -25)]
    (table,) = tables_of(name, office_files.ROWS[name]([("팀", "금액"), *rows, ("Σ", 4575.5)]))
    assert (table.columns, table.rows) == (["팀", "금액"], rows)


@pytest.mark.parametrize(("flags", "cause"), [(3, "password"), (5, "distribution")])
def test_a_locked_hangul_file_names_the_true_cause(flags, cause):
    with pytest.raises(BadInput, match=cause):
        text_of("a.hwp", office_files.hwp(["비밀"], flags))


def test_a_hangul_file_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(BadInput, match="unpack"):
        text_of("a.hwp", office_files.hwp(["가" * 1000] * 500), largest=100_000)


@needs_shared
def test_every_public_sample_holds_its_snippet():
    folder = SHARED / "data" / "office"
    for case in map(json.loads, (folder / "expected.jsonl").read_text("utf-8").splitlines()):
        text = text_of(case["file"], (folder / case["file"]).read_bytes(), 25_000_000)
        assert text
        assert case["snippet"] in text, case["file"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "total"),
    [
        *[(f"subtotal{n}.xlsx", total) for n, total in enumerate([420, 420, 350, 420], start=1)],
        ("korean-amounts.csv", 351_200_000),
        ("won-sign.csv", 37_100),
        ("triangle-negatives.csv", 4900),
        ("sign-off-box.xlsx", 23_000),
        ("unit-line.xlsx", 30_000),
        ("bank-html.xls", 2_100_000),
    ],
)
def test_the_last_column_of_a_sample_has_its_true_sum(name, total):
    (table,) = shared_tables(f"cases/files/{name}")
    assert (sum(row[-1] for row in table.rows), table.possible_totals) == (total, set())


@needs_shared
def test_the_samples_keep_their_units_headers_dates_and_marks():
    assert "(단위: 천원)" in shared_tables("cases/files/unit-line.xlsx")[0].captions
    assert shared_tables("cases/files/two-row-header.xlsx")[0].columns[3] == "2027년 예산"
    assert shared_tables("cases/files/year-first-dates.csv")[0].rows[0][0] == "2026-03-04"
    assert shared_tables("cases/files/year-month.csv")[0].rows[2][0] == "2026-10"
    assert len(shared_tables("data/office/xlsx_01.xlsx")) == 6
    struck = (SHARED / "cases/files/struck-and-raised.docx").read_bytes()
    assert "500^(1) 단가: ~~10,000~~8,000원" in text_of("a.docx", struck)
