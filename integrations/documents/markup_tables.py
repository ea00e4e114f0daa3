"""Reads the tables of HTML and of Excel 2003 XML, which banks export under the name `.xls`."""

from collections.abc import Iterator

from lxml import etree

from integrations.documents.archives import Element, attribute, child, children, parse_xml
from integrations.documents.blocks import (
    Block,
    Flow,
    Paragraph,
    Run,
    Style,
    Table,
    TableCell,
    paragraph,
)
from integrations.documents.grids import Grid, adds_own_column, check_cells, table_grid

_STYLES = {"s": Style.STRUCK, "strike": Style.STRUCK, "del": Style.STRUCK, "sup": Style.RAISED}
_UNSEEN = ("script", "style", "template", "head")
_SPACED = ("br", "p", "div", "li")
_MAX_COLUMN_SPAN = 1000


def html_flow(name: str, markup: str) -> Flow:
    """Give the innermost tables, and the text between them."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    blocks: list[Block] = []
    for block in _blocks(name, etree.fromstring(markup.encode(), parser)):
        last = blocks[-1] if blocks else None
        if isinstance(block, Table) and isinstance(last, Table) and _heads(last, block):
            body = (cell._replace(row=cell.row + 1) for cell in block.cells)
            blocks[-1] = Table([*last.cells, *body])
        else:
            blocks.append(block)
    return Flow(blocks)


def xml_grids(name: str, content: bytes) -> Iterator[Grid]:
    for sheet in children(parse_xml(content.lstrip()), "Worksheet"):
        if "Hidden" in (sheet.findtext("{*}WorksheetOptions/{*}Visible") or ""):
            continue
        cells, totals, line = [], dict[int, list[int]](), 0
        for row in children(child(sheet, "Table"), "Row"):
            line, column = int(attribute(row, "Index") or line + 1), 0
            for cell in children(row, "Cell"):
                column = int(attribute(cell, "Index") or column + 1)
                down, across = (int(attribute(cell, f"Merge{n}") or 0) for n in ("Down", "Across"))
                data = child(cell, "Data")
                text = "" if data is None else "".join(map(str, data.itertext()))
                if attribute(data, "Type") == "DateTime":
                    text = text.partition(".")[0]
                cells.append(
                    TableCell([Paragraph(text)], line - 1, column - 1, down + 1, across + 1)
                )
                if adds_own_column(attribute(cell, "Formula").removeprefix("="), column - 1):
                    totals.setdefault(line, []).append(column - 1)
                column += across
        grid = table_grid(name, attribute(sheet, "Name"), Table(cells))
        grid.total_cells.update(totals)
        yield grid


def _blocks(name: str, element: Element) -> Iterator[Block]:
    if element.find(".//table") is not None and _is_shown(element):
        yield from paragraph([Run(element.text or "")])
        for each in element:
            yield from _blocks(name, each)
            yield from paragraph([Run(each.tail or "")])
    elif element.tag == "table" and _is_shown(element):
        for caption in element.iter("caption"):
            yield from paragraph(_runs(caption, Style.PLAIN))
        yield Table(list(_cells(name, element)))
    else:
        yield from paragraph(_runs(element, Style.PLAIN))


def _cells(name: str, element: Element) -> Iterator[TableCell]:
    free_from: dict[int, int] = {}
    for row, cells in enumerate(filter(_is_shown, element.iter("tr"))):
        column = 0
        for cell in filter(_is_shown, cells.iter("td", "th")):
            while free_from.get(column, 0) > row:
                column += 1
            rows, columns = _span(cell, "rowspan"), min(_span(cell, "colspan"), _MAX_COLUMN_SPAN)
            if rows > 1:
                free_from.update(dict.fromkeys(range(column, column + columns), row + rows))
            found = paragraph(_runs(cell, Style.PLAIN))
            yield TableCell(
                [Paragraph(" ".join(p.text.split())) for p in found], row, column, rows, columns
            )
            column += columns
        check_cells(name, (row + 1) * column)


def _runs(element: Element, style: Style) -> Iterator[Run]:
    if _is_shown(element):
        style = _STYLES.get(element.tag, style)
        space = " " if element.tag in _SPACED else ""
        yield Run(space + (element.text or ""), style)
        for each in element:
            yield from _runs(each, style)
            yield Run(each.tail or "", style)


def _is_shown(element: Element) -> bool:
    hidden = "display:none" in element.get("style", "").replace(" ", "").lower()
    hidden |= element.get("hidden") is not None
    return element.tag in ("html", "body") or not (hidden or element.tag in _UNSEEN)


def _span(cell: Element, name: str) -> int:
    given = cell.get(name, "").strip()
    return max(int(given), 1) if given.isdecimal() else 1


def _heads(first: Table, second: Table) -> bool:
    """Tell whether a page keeps a header in a table of its own, so that the rows can scroll."""
    ends = [(cell.row, cell.column) for each in (first, second) for cell in each.cells[-1:]]
    return len(ends) == 2 and ends[0][0] == 0 and ends[0][1] == ends[1][1] > 0
