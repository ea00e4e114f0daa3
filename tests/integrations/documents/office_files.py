"""Office files of every kind that holds prose or rows, made from lists."""

import struct
import zlib

from tests.integrations.documents.files import archive, compound, saved, workbook


def pptx(paragraphs):
    from pptx import Presentation

    show = Presentation()
    for start in range(0, len(paragraphs), 5):
        slide = show.slides.add_slide(show.slide_layouts[1])
        slide.placeholders[1].text = "\n".join(paragraphs[start : start + 5])
    return saved(show.save)


def odt(paragraphs):
    from odfdo import Document, Paragraph

    document = Document("text")
    document.body.extend([Paragraph(each) for each in paragraphs])
    return saved(document.save)


def hwpx(paragraphs):
    from hwpx import HwpxDocument

    document = HwpxDocument.new()
    for each in paragraphs:
        document.add_paragraph(each)
    return document.to_bytes()


def hwp(paragraphs, flags=1):
    """By Hancom's specification of format 5.0. Bit 0 of `flags` says that it is compressed."""

    def record(tag, level, body):
        return struct.pack("<I", tag | level << 10 | len(body) << 20) + body

    texts = (f"{each}\r".encode("utf-16-le") for each in paragraphs)
    body = b"".join(record(66, 0, bytes(24)) + record(67, 1, each) for each in texts)
    header = struct.pack("<32sII216x", b"HWP Document File", 0x05000300, flags)
    packed = {"DocInfo": b"", "BodyText/Section0": body}
    return compound(
        {"FileHeader": header} | {k: zlib.compress(v, wbits=-15) for k, v in packed.items()}
    )


def xlsx(rows):
    return workbook(Sales=rows)


def xls(rows):
    import xlwt

    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    for line, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(line, column, value)
    return saved(book.save)


def ods(rows):
    from odfdo import Document, Table

    document, table = Document("spreadsheet"), Table("Sales")
    table.set_values([list(row) for row in rows])
    document.body.clear()
    document.body.append(table)
    return saved(document.save)


def xlsb(rows):
    """By Microsoft's [MS-XLSB], with only the records that hold a sheet's values."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    def record(kind, body=b""):
        return varint(kind) + varint(len(body)) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = [record(148, struct.pack("<4I", 0, len(rows) - 1, 0, len(rows[0]) - 1)), record(145)]
    for line, row in enumerate(rows):
        cells.append(record(0, struct.pack("<I13x", line)))
        for column, value in enumerate(row):
            kind, body = (
                (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            )
            cells.append(record(kind, struct.pack("<II", column, 0) + body))
    sheet = record(156, struct.pack("<II", 0, 1) + text("rId1") + text("Sales"))
    link = '<Relationship Id="rId1" Type="worksheet" Target="worksheets/sheet1.bin"/>'
    return archive(
        {
            "xl/workbook.bin": record(131) + sheet + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f"<Relationships>{link}</Relationships>",
            "xl/worksheets/sheet1.bin": b"".join([*cells, record(146)]),
        }
    )


def bank_html(rows):
    lines = ("".join(f"<td>{value}</td>" for value in row) for row in rows)
    return f"<html><table><tr>{'</tr><tr>'.join(lines)}</tr></table></html>".encode()


PROSE = {"a.pptx": pptx, "a.odt": odt, "a.hwpx": hwpx, "a.hwp": hwp}
ROWS = {"a.xlsx": xlsx, "a.xls": xls, "a.xlsb": xlsb, "a.ods": ods, "bank.xls": bank_html}
