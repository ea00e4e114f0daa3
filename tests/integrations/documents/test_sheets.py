import csv
import io
from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.documents import grids
from integrations.documents.library import StoredFile
from integrations.documents.sheets import read_sheets
from integrations.documents.workbooks import workbook_grids
from integrations.failures import BadInput
from tests.integrations.documents.files import pdf, workbook

CLEAN = "code,이름,amount,day\n007,김철수,1234.5,2026-03-14\n012,Ana Lee,-2.25,2026-01-02\n"
COLUMNS = ["code", "이름", "amount", "day"]
ROWS = [("007", "김철수", 1234.5, "2026-03-14"), ("012", "Ana Lee", -2.25, "2026-01-02")]
HEADER, FIRST, SECOND = CLEAN.splitlines()
EUROPEAN = "code;이름;amount;day\n007;김철수;1.234,50;14.03.2026\n012;Ana Lee;-2,25;02.01.2026\n"


async def read(content, name="sales.csv"):
    content = content.encode() if isinstance(content, str) else content
    return await read_sheets(StoredFile("id", name, content), 1_000_000)


async def column(*cells, heading="value", delimiter=","):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("x", c) for c in (heading, *cells)])
    [sheet] = await read(file.getvalue())
    return [value for _, value in sheet.rows], " ".join(note.en for note in sheet.notes)


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "a sep line": "sep=~\n" + CLEAN.replace(",", "~"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "CP949": CLEAN.encode("cp949"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "a title": "Sales, by person\n\n" + CLEAN,
    "a title with commas, over semicolons": "Sales, 2026, final\n" + EUROPEAN,
    "a padded title and a caption": "Sales,,,\nExported:,2026-04-01,,\n,,,\n" + CLEAN,
    "empty rows": f"\n\n{HEADER}\n\n{FIRST}\n,,,\n{SECOND}\n\n,,,\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "a comma after each row": f"{HEADER}\n{FIRST},\n{SECOND},\n",
    "a repeated header": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}\n",
    "units": f"{HEADER}\n-,-,(USD),\n{FIRST}\n{SECOND}\n",
    "a total": CLEAN + "합계,,1232.25,\n",
    "subtotals": f"{HEADER}\n{FIRST}\nSubtotal,,1234.5,\n{SECOND}\n소계,,-2.25,\nSum,,1232.25,",
    "a footnote": CLEAN + "\nFigures are provisional\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
async def test_a_table_is_the_same_however_it_is_saved(content):
    [sheet] = await read(content)
    assert (sheet.name, sheet.columns, sheet.rows) == ("sales", COLUMNS, ROWS)


async def test_what_is_left_out_is_named():
    [sheet] = await read(f"Sales\n{CLEAN}Total,,1232.25,\n")
    assert [note.en[-7:] for note in sheet.notes] == ["Sales”.", ": 1, 5."]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "N/A", "-", "#DIV/0!", "-3"], [1, None, None, None, None, -3]),
        (["1,200", "12,34,567", "１２"], [1200, 1234567, 12]),
        (["1", "2.5", ".5", "1.2E+3"], [1.0, 2.5, 0.5, 1200.0]),
        (["1,5", "1 234,25"], [1.5, 1234.25]),
        (["$1,200.50", "($3.00)", "-$2", "−1"], [1200.5, -3.0, -2.0, -1.0]),
        (["12,000원", "₩500"], [12000, 500]),
        (["7%", "12.5%"], [0.07, 0.125]),
        (["00123", "456"], ["00123", "456"]),
        (["+821012345678", "+14155550100"], ["+821012345678", "+14155550100"]),
        (["4111111111111111", "1"], ["4111111111111111", "1"]),
        (["NA", "KR"], ["NA", "KR"]),
        (["2026. 3. 4.", "2026년 3월 5일", "2026/3/6"], ["2026-03-04", "2026-03-05", "2026-03-06"]),
        (["3/4/2026", "3/14/26"], ["2026-03-04", "2026-03-14"]),
        (["3/4/2026", "14/3/2026"], ["2026-04-03", "2026-03-14"]),
        (["4-Mar-26", "March 5, 2026"], ["2026-03-04", "2026-03-05"]),
        (
            ["2026-03-04 오후 3:05", "2026-03-04T00:10:09"],
            ["2026-03-04 15:05:00", "2026-03-04 00:10:09"],
        ),
        (['say "hi",\nthen go', "=1+1"], ['say "hi",\nthen go', "=1+1"]),
    ],
)
async def test_a_column_has_one_type(cells, values):
    assert repr((await column(*cells))[0]) == repr(values)


@pytest.mark.parametrize("heading", ["Phone", "zip_code", "전화번호"])
async def test_a_heading_can_show_that_digits_are_an_identifier(heading):
    assert await column("94110", heading=heading) == (["94110"], "")


async def test_dates_that_lost_their_format_are_pointed_out():
    values, notes = await column("46095", heading="Start date")
    assert values == [46095]
    assert "days since 1899-12-30" in notes


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["3/4/2026", "5/6/2026"], "“3/4/2026” on line 2 could be day or month first"),
        (["1", "2", "about 3"], "“about 3” on line 4"),
        (["$1", "€2"], "“€2” on line 3"),
        (["2026-01-01", "2026-02-30"], "“2026-02-30” on line 3"),
    ],
)
async def test_a_doubtful_column_stays_text_and_says_why(cells, cause):
    values, notes = await column(*cells)
    assert values == cells
    assert cause in notes


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("a,A,,a\n1,2,3,4", ["a", "A_2", "column_3", "a_3"], [(1, 2, 3, 4)]),
        (",x\n0,5\n1,6", ["column_1", "x"], [(0, 5), (1, 6)]),
        ("a,b,c\n1,2\n3\n4,5,6", ["a", "b", "c"], [(1, 2, None), (3, None, None), (4, 5, 6)]),
        ("Ana,90\nBen,85", ["column_1", "column_2"], [("Ana", 90), ("Ben", 85)]),
        ("team,2025,2026\nA,1,2", ["team", "2025", "2026"], [("A", 1, 2)]),
        ("price\n1,5\n2,25\n", ["price"], [(1.5,), (2.25,)]),
        ("city\nRome\nParis, FR\nOslo", ["city"], [("Rome",), ("Paris, FR",), ("Oslo",)]),
        ("Guests\n\nname\nAna\nBen", ["name"], [("Ana",), ("Ben",)]),
        ("a,b\n", ["a", "b"], []),
        ("a;b\n1,250;0,5", ["a", "b"], [(1.25, 0.5)]),
        ("a,b\nx;y;z,1\nu;v;w,2", ["a", "b"], [("x;y;z", 1), ("u;v;w", 2)]),
        ("firm,n\nBP,1\nTotal,5\nEni,2", ["firm", "n"], [("BP", 1), ("Total", 5), ("Eni", 2)]),
        ('size,n\n12" pipe,1', ["size", "n"], [('12" pipe', 1)]),
    ],
)
async def test_odd_shapes(content, columns, rows):
    [sheet] = await read(content)
    assert (sheet.columns, sheet.rows) == (columns, rows)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a;b\nx;1.234\n", "“1.234” on line 2 .* decimal mark or a thousands mark"),
        ("a,b\nx,1\nParis, FR,2\ny,3\n", "line 3 has 3 cells but the header has 2"),
        ('a,b\n"x,1\ny,2\n', "quotation mark on line 2"),
        ('a,b\nx,1\n"y,2\n"z",3\n', "quotation mark on line 3"),
        (CLEAN.encode("utf-16-le"), "Save it as UTF-8"),
        (",,\n\n", "no text"),
        (pdf("a,b"), "no table that I can query"),
    ],
    ids=range(7),
)
async def test_what_cant_be_read_names_its_cause(content, cause):
    with pytest.raises(BadInput, match=cause):
        await read(content)


async def test_a_workbook_is_read_as_it_looks():
    def dress(book):
        book["Sales"].merge_cells("B1:E1")
        book["Sales"]["B4"].number_format = book["Sales"]["B5"].number_format = "000"
        book["Teams"].merge_cells("A2:A3")
        book["Old"].sheet_state = "hidden"

    sales = [
        [None, "Sales"],
        [],
        [None, *COLUMNS],
        [None, 7, "김철수", "1,234.50", date(2026, 3, 14)],
        [None, 12, " Ana Lee ", -2.25, "2026-01-02"],
        [None, "Total", None, "=SUM(D4:D5)"],
    ]
    moment = datetime.fromisoformat("2026-03-04 15:00")
    teams = [
        ["team", "in", "at", "from", "hours", "share"],
        ["A", True, moment, time(9), timedelta(hours=26), 0.1 + 0.2],
        [None, False],
    ]
    content = workbook(dress, Cover=[["Our year"]], Sales=sales, Empty=[], Teams=teams, Old=[["x"]])
    first, second = await read(content, "book.xlsx")
    assert (first.name, first.columns, first.rows) == ("Sales", COLUMNS, ROWS)
    assert second.rows == [
        ("A", "TRUE", "2026-03-04 15:00:00", "09:00:00", "26:00:00", 0.3),
        ("A", "FALSE", None, None, None, None),
    ]


async def test_formulas_without_values_dont_pass_for_empty_cells():
    [sheet] = await read(workbook(Sums=[["a", "b"], [1, "=A2*2"]]), "book.xlsx")
    assert sheet.rows == [(1, "=A2*2")]
    assert "never calculated" in sheet.notes[0].en


def test_the_empty_space_before_a_far_cell_counts_toward_the_limit(monkeypatch):
    monkeypatch.setattr(grids, "MAX_CELLS", 10_000)
    content = workbook(lambda book: book["S"].cell(2, 16_000, "x"), S=[["a"]])
    with pytest.raises(BadInput, match="more than 10,000 cells"):
        workbook_grids("far.xlsx", content)


WORDS = st.text('ab가 ,;"\t\n', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@settings(max_examples=120)
@given(
    rows=st.lists(st.tuples(WORDS, st.integers(-(10**9), 10**9), WORDS), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
)
async def test_whatever_a_csv_writer_writes_comes_back(rows, delimiter, encoding):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("이름", "n", "note"), *rows])
    [sheet] = await read(file.getvalue().encode(encoding))
    assert (sheet.columns, sheet.rows) == (["이름", "n", "note"], rows)
