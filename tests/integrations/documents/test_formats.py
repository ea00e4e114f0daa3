import io
import struct
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter

from integrations.documents.formats import kind_of
from integrations.documents.parsing import PASSAGE_CHARACTERS, parse, passages_of
from integrations.failures import BadInput
from tests.integrations.documents.files import (
    SCAN,
    archive,
    compound,
    packed_pdf,
    pdf,
    saved,
    word,
    workbook,
)

LARGEST = 1_000_000
NOTE = "회의는 3시입니다.\nBring the plan."


def placed(name, content):
    found = passages_of(name, content, kind_of(name, content, LARGEST), LARGEST)
    return [(each.page or each.sheet, each.heading, each.text.strip()) for each in found]


def encrypted(password):
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Terms")))
    writer.encrypt(password, "owner", algorithm="AES-128")
    return saved(writer.write)


def understated():
    content = bytearray(archive({"word/document.xml": bytes(5 * LARGEST)}))
    struct.pack_into("<I", content, content.rindex(b"PK\1\2") + 24, 1000)
    return bytes(content)


def test_a_pdf_keeps_its_page_numbers_and_marks_scanned_pages():
    assert placed("a.pdf", pdf("First", "", SCAN, NOTE)) == [
        (1, None, "First"),
        (3, None, "[This page has only pictures, which were not read.]"),
        (4, None, NOTE),
    ]


def test_a_pdf_forms_answers_are_read():
    assert placed("a.pdf", pdf("Form", fields=[("City", "Oslo")])) == [
        (1, None, "Form\nCity: Oslo")
    ]


def test_a_pdf_that_only_forbids_changes_is_read():
    assert placed("a.pdf", encrypted("")) == [(1, None, "Terms")]


def test_word_gives_headings_numbers_tables_and_accepted_changes():
    content = word(
        ("위약금", "Heading 1"),
        ("Pay", "List Number"),
        ("Leave", "List Number"),
        [["Item", "Fee"], ["Late", "5%"]],
        "<w:r><w:t>Due in </w:t></w:r><w:del><w:r><w:delText>10</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>30</w:t></w:r></w:ins>"
        "<w:sdt><w:sdtContent><w:r><w:t> days</w:t></w:r></w:sdtContent></w:sdt>",
        header="Draft",
    )
    body = "위약금\n1. Pay\n2. Leave\nItem | Fee\nLate | 5%\nDue in 30 days"
    assert placed("a.docx", content) == [(None, "위약금", body), (None, "Header", "Draft")]


def test_word_has_pages_where_word_recorded_them():
    content = word("One", "<w:r><w:t>still</w:t><w:lastRenderedPageBreak/><w:t>Two</w:t></w:r>")
    assert placed("a.docx", content) == [(1, None, "One\nstill"), (2, None, "Two")]


def test_tables_are_cited_by_sheet_and_header():
    content = workbook(Fees=[["Fees"], ["item", "won"], ["late", 5]], Empty=[])
    assert placed("a.xlsx", content) == [("Fees", "item | won", "Fees\nitem | won\nlate | 5")]
    assert placed("a.csv", b"item;won\r\nlate;5") == [(None, "item | won", "item | won\nlate | 5")]


def test_markdown_and_html_are_cited_by_heading():
    markdown = b"Intro\n# Leave\n```\n# a comment\n```\n## Pay ##\nMonthly"
    assert [heading for _, heading, _ in placed("a.md", markdown)] == [None, "Leave", "Pay"]
    page = "<html><style>p{}</style><h1>휴가</h1><script>x()</script><p>15일 &amp; more"
    assert placed("a.xls", page.encode("cp949")) == [(None, "휴가", "# 휴가\n\n15일 & more")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((NOTE, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp949")),
        ("똠방각하", "cp949"),
        ("It’s “fine” – €5 in Köln", "cp1252"),
        ("$$ ± 2°", "utf-8"),
    ],
)
def test_text_is_read_in_the_encodings_that_people_use(text, encoding):
    assert placed("a.txt", text.replace("\n", "\r\n").encode(encoding)) == [(None, None, text)]


def test_text_is_composed_and_loses_control_codes():
    content = f"\x1b[32m{unicodedata.normalize('NFD', NOTE)}\x1b[0m\0".encode()
    assert placed("a.log", content) == [(None, None, NOTE)]


def test_content_counts_for_more_than_the_name():
    assert placed("download", pdf("Terms")) == [(1, None, "Terms")]
    assert placed("a.pdf", word("Terms")) == [(None, None, "Terms")]


@settings(max_examples=30)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "가 ", "b. ", "c\n", "\n\n"]), st.integers(1, 900)))
)
def test_cutting_into_passages_loses_nothing(runs):
    text = f"<{''.join(piece * times for piece, times in runs)}>".replace(" \n", "\n")
    found = passages_of("a.txt", text.encode(), "text", LARGEST)
    assert "".join(each.text for each in found).strip() == text
    assert all(len(each.text.strip()) <= PASSAGE_CHARACTERS for each in found)


UNREADABLE = {
    "scan.pdf": (lambda: pdf(SCAN, SCAN), "only pictures.*OCR"),
    "blank.pdf": (lambda: pdf(""), "no text in it"),
    "empty.txt": (lambda: b"", "no text in it"),
    "locked.pdf": (lambda: encrypted("secret"), "locked with a password"),
    "locked.docx": (lambda: compound({"EncryptedPackage": b"x"}), "locked"),
    "cut.pdf": (lambda: pdf("Terms")[:400], "damaged"),
    "cut.xlsx": (lambda: workbook(A=[[1]])[:900], "damaged"),
    "sign-in page.pdf": (lambda: b"<html>Sign in</html>", "a web page"),
    "hollow.docx": (lambda: archive({"word/document.xml": "<a>"}), "damaged"),
    "old.doc": (lambda: compound({"WordDocument": b"x"}), "Word 97–2003"),
    "slides.pptx": (lambda: archive({"ppt/presentation.xml": ""}), "damaged"),
    "a.png": (lambda: saved(lambda f: Image.new("L", (9, 9)).save(f, "png")), "the format"),
    "large.txt": (lambda: b"a" * (LARGEST + 1), "larger than 1 MB"),
    "bomb.docx": (lambda: archive({"word/document.xml": bytes(5 * LARGEST)}), "more than 4 MB"),
    "understated.docx": (understated, "damaged"),
    "bzip2.docx": (lambda: archive({"word/document.xml": ""}, zipfile.ZIP_BZIP2), "the format"),
    "crowd.xlsx": (lambda: archive(dict.fromkeys(map(str, range(10_001)), "")), "10,000 files"),
    "bomb.pdf": (lambda: packed_pdf(b" " * 5 * LARGEST), "a page that unpacks to more than 1 MB"),
    "repeats.pdf": (lambda: packed_pdf(b" " * (LARGEST // 2), pages=9), "more than 4 MB"),
}


@pytest.mark.parametrize("name", UNREADABLE)
async def test_a_file_without_text_says_why(name):
    make, cause = UNREADABLE[name]
    with pytest.raises(BadInput, match=f"{name}.*(?:{cause})|{cause}.*{name}"):
        await parse(name, make(), LARGEST)
