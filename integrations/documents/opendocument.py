"""Reads OpenDocument text and slides, and what python-calamine leaves out of its sheets."""

import re
from collections.abc import Iterator

from integrations.documents.archives import Archive, Element, attribute, child, children, name_of
from integrations.documents.blocks import (
    NEW_PAGE,
    Block,
    Flow,
    Run,
    Style,
    TableCell,
    paragraph,
    table,
)
from integrations.documents.grids import Merge, SheetDetails, adds_own_column

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n", "soft-page-break": NEW_PAGE}
_UNSEEN = {"tracked-changes", "annotation", "note-citation", "title", "desc", "page-number"}
_ANCHORED = {"frame", "note", "custom-shape", "g"}
_MAX_REPEATS = 1000
_RAISED = re.compile(r"super|0*[1-9]")


def opendocument_flows(content: bytes) -> Iterator[Flow]:
    archive = Archive(content)
    main, shared = archive.xml("content.xml"), archive.optional_xml("styles.xml")
    reader = _Reader([*shared.iter("{*}style"), *main.iter("{*}style")])
    for number, slide in enumerate(children(child(main, "body", "presentation"), "page"), 1):
        if attribute(slide, "style-name") not in reader.hidden:
            yield Flow(reader.blocks(slide), number)
    if (text := child(main, "body", "text")) is not None:
        paged = next(text.iter("{*}soft-page-break"), None) is not None
        yield Flow(reader.blocks(text), 1 if paged else None)
        for each in shared.iter("{*}header", "{*}footer"):
            yield Flow(reader.blocks(each), heading=name_of(each).capitalize())


def ods_details(archive: Archive) -> dict[str, SheetDetails]:
    """Find each sheet's merged cells and the rows whose formulas add up their column."""
    source = archive.read("content.xml")
    if b"-spanned=" not in source and b":formula=" not in source:
        return {}
    found = {}
    for sheet in children(child(archive.xml("content.xml"), "body", "spreadsheet"), "table"):
        details = found[attribute(sheet, "name")] = SheetDetails()
        for cell, row, column in _placed(sheet):
            if (spans := _spans(cell)) != (1, 1):
                details.merges.append(Merge(row + 1, column, *spans))
            formula = re.sub(r"^\w*:?=|[\[\].]", "", attribute(cell, "formula"))
            if formula and adds_own_column(formula, column):
                details.total_cells.setdefault(row + 1, []).append(column)
    return found


class _Reader:
    def __init__(self, styles: list[Element]) -> None:
        self.hidden = set[str]()
        self._new_page = set[str]()
        self._styles: dict[str, Style] = {}
        for style in styles:
            name, look = attribute(style, "name"), child(style, "text-properties")
            if attribute(look, "text-line-through-style") not in ("", "none"):
                self._styles[name] = Style.STRUCK
            elif _RAISED.match(attribute(look, "text-position")):
                self._styles[name] = Style.RAISED
            elif attribute(look, "text-line-through-style") == "none":
                self._styles[name] = Style.PLAIN
            elif inherited := self._styles.get(attribute(style, "parent-style-name")):
                self._styles[name] = inherited
            if attribute(child(style, "drawing-page-properties"), "visibility") == "hidden":
                self.hidden.add(name)
            if attribute(child(style, "paragraph-properties"), "break-before") == "page":
                self._new_page.add(name)

    def blocks(self, parent: Element) -> Iterator[Block]:
        for each in parent:
            if (name := name_of(each)) in ("p", "h"):
                anchored: list[Element] = []
                is_title = name == "h" or attribute(parent.getparent(), "class") == "title"
                turn = Run(NEW_PAGE if attribute(each, "style-name") in self._new_page else "")
                yield from paragraph([turn, *self._runs(each, Style.PLAIN, anchored)], is_title)
                for holder in anchored:
                    yield from self.blocks(holder)
            elif name == "table":
                yield from table(
                    [
                        TableCell(list(self.blocks(c)), row, column, *_spans(c))
                        for c, row, column in _placed(each)
                    ]
                )
                yield from paragraph(Run(NEW_PAGE) for _ in children(each, "soft-page-break"))
            elif name == "soft-page-break":
                yield from paragraph([Run(NEW_PAGE)])
            elif name not in _UNSEEN:
                yield from self.blocks(each)

    def _runs(self, element: Element, style: Style, anchored: list[Element]) -> Iterator[Run]:
        style = self._styles.get(attribute(element, "style-name"), style)
        yield Run(element.text or "", style)
        for each in element:
            if (name := name_of(each)) in _CHARACTERS:
                yield Run(_CHARACTERS[name], style if name == "s" else Style.PLAIN)
            elif name in _ANCHORED:
                anchored.append(each)
            elif name not in _UNSEEN:
                yield from self._runs(each, style, anchored)
            yield Run(each.tail or "", style)


def _placed(sheet: Element) -> Iterator[tuple[Element, int, int]]:
    """Give each cell that holds something, with its row and column."""
    top = 0
    for row in _rows(sheet):
        left, height = 0, int(attribute(row, "number-rows-repeated") or 1)
        filled = []
        for cell in row:
            width = int(attribute(cell, "number-columns-repeated") or 1)
            if name_of(cell) == "table-cell" and (len(cell) or attribute(cell, "formula")):
                filled += [(cell, left + at) for at in range(min(width, _MAX_REPEATS))]
            left += width
        for at in range(min(height, _MAX_REPEATS)):
            yield from ((cell, top + at, column) for cell, column in filled)
        top += height


def _rows(parent: Element) -> Iterator[Element]:
    for each in parent:
        yield from [each] if name_of(each) == "table-row" else _rows(each)


def _spans(cell: Element) -> tuple[int, int]:
    rows, columns = (int(attribute(cell, f"number-{n}-spanned") or 1) for n in ("rows", "columns"))
    return rows, columns
