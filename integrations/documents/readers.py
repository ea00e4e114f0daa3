"""Chooses the reader for each format, and imports it only then."""

import re
from collections.abc import Iterable, Iterator

from integrations.documents.blocks import Flow, sections_of
from integrations.documents.delimited import csv_grid
from integrations.documents.formats import Kind, compound_kind, decode
from integrations.documents.grids import Cell, Grid, document_grids
from integrations.documents.headers import table_start
from integrations.documents.sections import Section

_FENCE_OR_HEADING = re.compile(r"^ {0,3}(?:(```|~~~)|#{1,6}[ \t]+(.+))", re.M)


def read_sections(name: str, content: bytes, kind: Kind, largest: int) -> Iterator[Section]:
    """Give a file's text, for reading and search."""
    if kind == "pdf":
        from integrations.documents.pdf import pdf_sections

        yield from pdf_sections(name, content, largest)
    elif kind == "html":
        from integrations.html_text import html_text

        yield from _under_headings(html_text(_markup(name, content)))
    elif kind == "markdown":
        yield from _under_headings(decode(name, content))
    elif kind == "text":
        yield Section(decode(name, content))
    elif (grids := _sheets(name, content, kind)) is not None:
        yield from (_rows(grid, None if kind == "csv" else grid.name) for grid in grids)
    else:
        for flow in _flows(name, content, kind, largest):
            yield from sections_of(flow)


def read_grids(name: str, content: bytes, kind: Kind, largest: int) -> Iterable[Grid]:
    """Give a file's sheets or tables, for SQL."""
    # Excel saves “Unicode text” as .txt.
    grids = _sheets(name, content, "csv" if kind == "text" else kind)
    return document_grids(name, _flows(name, content, kind, largest)) if grids is None else grids


def _sheets(name: str, content: bytes, kind: Kind) -> Iterable[Grid] | None:
    if kind == "csv":
        return [csv_grid(name, content)]
    if kind == "xml workbook":
        from integrations.documents.markup_tables import xml_grids

        return xml_grids(name, content)
    if kind == "workbook" or (kind == "compound" and compound_kind(name, content) == "workbook"):
        from integrations.documents.workbooks import workbook_grids

        return workbook_grids(name, content)
    return None


def _flows(name: str, content: bytes, kind: Kind, largest: int) -> Iterable[Flow]:
    match kind:
        case "word":
            from integrations.documents.word import word_flows

            return word_flows(content)
        case "slides":
            from integrations.documents.slides import slide_flows

            return slide_flows(content)
        case "opendocument":
            from integrations.documents.opendocument import opendocument_flows

            return opendocument_flows(content)
        case "hwpx":
            from integrations.documents.hwpx import hwpx_flows

            return hwpx_flows(name, content)
        case "compound":
            from integrations.documents.hwp import hwp_flows

            return hwp_flows(name, content, largest)
        case "html":
            from integrations.documents.markup_tables import html_flow

            return [html_flow(name, _markup(name, content))]
    return []


def _markup(name: str, content: bytes) -> str:
    from bs4.dammit import EncodingDetector

    return decode(name, content, EncodingDetector.find_declared_encoding(content, is_html=True))


def _rows(grid: Grid, sheet: str | None) -> Section:
    def shown(row: list[Cell]) -> str:
        return " | ".join("" if cell is None else str(cell) for cell in row).rstrip(" |")

    start, headed = table_start(grid.lines) if grid.lines else (0, False)
    text = "\n".join(shown(row) for _, row in grid.lines)
    return Section(text, sheet=sheet, heading=shown(grid.lines[start][1]) if headed else None)


def _under_headings(markdown: str) -> Iterator[Section]:
    start, heading, fence = 0, None, None
    for found in _FENCE_OR_HEADING.finditer(markdown):
        if found[1] and fence in (None, found[1]):
            fence = None if fence else found[1]
        elif found[2] and not fence:
            yield Section(markdown[start : found.start()], heading=heading)
            start, heading = found.start(), found[2].rstrip(" #")
    yield Section(markdown[start:], heading=heading)
