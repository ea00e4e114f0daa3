"""Reads an HWPX file, the zipped format of the Hangul word processor."""

import re
from collections.abc import Iterator

from integrations.documents.archives import Archive, Element, attribute, child, children, name_of
from integrations.documents.blocks import Block, Flow, Run, Style, TableCell, paragraph, table
from integrations.documents.formats import LOCKED
from integrations.failures import BadInput

_SECTION = re.compile(r"contents/section(\d+)\.xml")
_CHARACTERS = {"tab": "\t", "lineBreak": "\n", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
_UNSEEN = ("hiddenComment", "fieldBegin", "secPr", "default")
_NO_LINE = ("", "NONE", "3D")  # Hangul saves “3D” on text that isn't struck


def hwpx_flows(name: str, content: bytes) -> Iterator[Flow]:
    archive = Archive(content)
    if any(True for _ in archive.optional_xml("META-INF/manifest.xml").iter("{*}encryption-data")):
        raise BadInput(LOCKED.format(name=name))
    reader = _Reader(archive.optional_xml("Contents/header.xml"))
    sections = {
        int(found[1]): path for path in archive.paths if (found := _SECTION.fullmatch(path))
    }
    for _, path in sorted(sections.items()):
        yield Flow(reader.blocks(archive.xml(path)))


class _Reader:
    def __init__(self, header: Element) -> None:
        self._styles = {each.get("id"): _style(each) for each in header.iter("{*}charPr")}
        self._headings = {
            each.get("id")
            for each in header.iter("{*}paraPr")
            if attribute(child(each, "heading"), "type") == "OUTLINE"
        }
        self._in_deletion = False

    def blocks(self, parent: Element) -> Iterator[Block]:
        """Give each paragraph, and after it the tables, boxes and notes that are anchored in it."""
        for each in parent:
            if (name := name_of(each)) == "p":
                yield from paragraph(self._runs(each), each.get("paraPrIDRef") in self._headings)
                for run in children(each, "run"):
                    yield from self.blocks(run)
            elif name == "tbl":
                for caption in children(each, "caption"):
                    yield from self.blocks(caption)
                rows = children(each, "tr")
                yield from table([self._cell(c) for row in rows for c in children(row, "tc")])
            elif name not in _UNSEEN:
                yield from self.blocks(each)

    def _cell(self, cell: Element) -> TableCell:
        place, span = child(cell, "cellAddr"), child(cell, "cellSpan")
        row, column = (int(attribute(place, name) or 0) for name in ("rowAddr", "colAddr"))
        rows, columns = (int(attribute(span, name) or 1) for name in ("rowSpan", "colSpan"))
        return TableCell(list(self.blocks(cell)), row, column, rows, columns)

    def _runs(self, element: Element) -> Iterator[Run]:
        for run in children(element, "run"):
            style = self._styles.get(run.get("charPrIDRef"), Style.PLAIN)
            for each in run:
                if name_of(each) == "t":
                    yield from (Run(t, style) for t in self._texts(each) if not self._in_deletion)
                elif name_of(each) == "equation":
                    yield Run(each.findtext("{*}script") or "")

    def _texts(self, element: Element) -> Iterator[str]:
        yield element.text or ""
        for mark in element:
            if (name := name_of(mark)) in ("deleteBegin", "deleteEnd"):
                self._in_deletion = name == "deleteBegin"
            yield _CHARACTERS.get(name, "") + (mark.tail or "")


def _style(look: Element) -> Style:
    if attribute(child(look, "strikeout"), "shape") not in _NO_LINE:
        return Style.STRUCK
    return Style.PLAIN if child(look, "supscript") is None else Style.RAISED
