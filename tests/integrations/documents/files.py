"""Files of each format, made by the libraries that people's programs use."""

import io
import struct
import zipfile
import zlib

import docx
import openpyxl
from docx.oxml import parse_xml
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import NameObject, StreamObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

SCAN = object()
KOREAN_FONT = "HYSMyeongJo-Medium"
registerFont(UnicodeCIDFont(KOREAN_FONT))


def pdf(*pages, fields=(), **options):
    canvas = Canvas(io.BytesIO(), **options)
    for page in pages:
        if page is SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (40, 40))), 0, 0)
        else:
            text = canvas.beginText(40, 800)
            text.setFont(KOREAN_FONT, 10)
            text.textLines(page)
            canvas.drawText(text)
        for name, value in fields:
            canvas.acroForm.textfield(name=name, value=value)
        canvas.showPage()
    return canvas.getpdfdata()


def packed_pdf(stream, pages=1):
    """Every page draws the same compressed stream."""
    writer, contents = PdfWriter(), StreamObject()
    contents.set_data(zlib.compress(stream))
    contents[NameObject("/Filter")] = NameObject("/FlateDecode")
    reference = writer._add_object(contents)
    for _ in range(pages):
        writer.add_blank_page(100, 100)[NameObject("/Contents")] = reference
    return saved(writer.write)


def word(*blocks, header=None):
    """A block is a paragraph, a (paragraph, style) pair, a table's rows, or a paragraph's XML."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif isinstance(block, tuple):
            document.add_paragraph(*block)
        elif block.startswith("<"):
            space = docx.oxml.ns.nsdecls("w")
            document.add_paragraph()._p.extend(parse_xml(f"<w:p {space}>{block}</w:p>"))
        else:
            document.add_paragraph(block)
    if header:
        document.sections[0].header.add_paragraph(header)
    return saved(document.save)


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    return saved(book.save)


def archive(entries, method=zipfile.ZIP_DEFLATED):
    def write(file):
        with zipfile.ZipFile(file, "w", method) as packed:
            for name, content in entries.items():
                packed.writestr(name, content)

    return saved(write)


def compound(streams):
    """An OLE compound file with 4,096-byte sectors. A path may have one folder."""
    free, end, size = 0xFFFFFFFF, 0xFFFFFFFE, 4096
    sectors, chain = bytearray(), []

    def store(data):
        start, count = len(chain), -(-len(data) // size)
        sectors.extend(data.ljust(count * size, b"\0"))
        chain.extend([*range(start + 1, start + count), end])
        return start

    small, small_chain = bytearray(), []
    entries, folders = [{"name": "Root Entry", "kind": 5}], {}

    def add(parent, **entry):
        entries.append(entry | {"next": parent.get("child", free)})
        parent["child"] = len(entries) - 1
        return entries[-1]

    for path, data in streams.items():
        folder, _, name = path.rpartition("/")
        if folder and folder not in folders:
            folders[folder] = add(entries[0], name=folder, kind=1)
        if len(data) < size:
            start, count = len(small_chain), -(-len(data) // 64)
            small.extend(data.ljust(count * 64, b"\0"))
            small_chain.extend([*range(start + 1, start + count), end])
        else:
            start = store(data)
        add(folders.get(folder, entries[0]), name=name, kind=2, start=start, size=len(data))
    entries[0] |= {"start": store(bytes(small)), "size": len(small)}
    small_table = store(struct.pack(f"<{len(small_chain)}I", *small_chain).ljust(size, b"\xff"))
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["kind"], 1),
            *(free, each.get("next", free), each.get("child", free)),
            *(each.get("start", 0), each.get("size", 0)),
        )
        for each in entries
    )
    first, count = store(directory), len(chain) // 1023 + 1
    tables = [*range(len(chain), len(chain) + count)]
    chain += [0xFFFFFFFD] * count
    sectors.extend(struct.pack(f"<{len(chain)}I", *chain).ljust(count * size, b"\xff"))
    header = struct.pack(
        "<8s16x5H6x9I109I",
        *(bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 4, 0xFFFE, 12, 6),
        *(1, count, first, 0, size, small_table, 1, end, 0, *tables, *[free] * (109 - count)),
    )
    return header.ljust(size, b"\0") + bytes(sectors)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()
