"""Reads a PowerPoint file, with each slide as a page."""

from collections.abc import Iterator

from integrations.documents.archives import (
    Archive,
    Element,
    Link,
    attribute,
    child,
    children,
    link_id,
    name_of,
)
from integrations.documents.blocks import (
    Block,
    Flow,
    Paragraph,
    Run,
    Style,
    TableCell,
    paragraph,
    table,
)
from integrations.documents.equations import equation_text

_TITLES = ("title", "ctrTitle")
_NOT_CONTENT = ("sldNum", "sldImg")
_TRUE = ("1", "true")


def slide_flows(content: bytes) -> Iterator[Flow]:
    """Give each slide that isn't hidden, followed by its speaker notes."""
    archive = Archive(content)
    main = archive.linked("officeDocument") or "ppt/presentation.xml"
    slides = archive.links(main)
    for number, entry in enumerate(children(child(archive.xml(main), "sldIdLst"), "sldId"), 1):
        path = slides[link_id(entry)].path
        slide, links = archive.xml(path), archive.links(path)
        if slide.get("show", "1") not in _TRUE:
            continue
        blocks = list(_blocks(slide, archive, links))
        blocks.sort(key=lambda block: not (isinstance(block, Paragraph) and block.is_heading))
        yield Flow(blocks, number)
        for link in links.values():
            if link.kind == "notesSlide":
                yield Flow(_blocks(archive.xml(link.path), archive, {}), number, "Speaker notes")


def _blocks(
    parent: Element, archive: Archive, links: dict[str, Link], is_title: bool = False
) -> Iterator[Block]:
    for each in parent:
        name = name_of(each)
        role = attribute(child(each, "nvSpPr", "nvPr", "ph"), "type") if name == "sp" else ""
        if name == "p":
            yield from paragraph(_runs(each), is_title)
        elif name == "tbl":
            yield from table(list(_cells(each)))
        elif name == "chart" and (link := links.get(link_id(each))):
            yield from _chart(archive.optional_xml(link.path))
        elif name == "relIds" and (link := links.get(attribute(each, "dm"))):  # SmartArt
            yield from _paragraphs(archive.optional_xml(link.path))
        elif name != "Fallback" and role not in _NOT_CONTENT:
            yield from _blocks(each, archive, links, is_title or role in _TITLES)


def _paragraphs(element: Element) -> list[Paragraph]:
    return [found for each in element.iter("{*}p") for found in paragraph(_runs(each))]


def _runs(element: Element) -> Iterator[Run]:
    for each in element:
        if (name := name_of(each)) == "br":
            yield Run("\n")
        elif name == "m":
            yield Run(equation_text(each))
        elif (text := child(each, "t")) is not None:
            look, style = child(each, "rPr"), Style.PLAIN
            if attribute(look, "strike") not in ("", "noStrike"):
                style = Style.STRUCK
            elif float(attribute(look, "baseline").rstrip("%") or 0) > 0:
                style = Style.RAISED
            yield Run(text.text or "", style)


def _cells(element: Element) -> Iterator[TableCell]:
    for row, cells in enumerate(children(element, "tr")):
        for column, cell in enumerate(children(cells, "tc")):
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE:
                spans = int(cell.get("rowSpan", 1)), int(cell.get("gridSpan", 1))
                yield TableCell(_paragraphs(cell), row, column, *spans)


def _chart(chart: Element) -> Iterator[Block]:
    """Give a chart's titles, and a line of saved values for each series."""
    yield from _paragraphs(chart)
    for series in chart.iter("{*}ser"):
        labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        pairs = "; ".join(f"{labels.get(at, '')} = {value}" for at, value in values.items())
        yield Paragraph(f"{' '.join(_points(series, 'tx').values())}: {pairs}")


def _points(series: Element, *names: str) -> dict[str | None, str]:
    holders = [holder for name in names for holder in children(series, name)]
    points = [point for holder in holders for point in holder.iter("{*}pt")]
    return {point.get("idx"): point.findtext("{*}v") or "" for point in points}
