"""Reads a Word file as it looks with its tracked changes accepted."""

import re
from collections import defaultdict
from collections.abc import Iterator

from integrations.documents.archives import Archive, Element, attribute, child, children, name_of
from integrations.documents.blocks import (
    NEW_PAGE,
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

_CHARACTERS = {
    "tab": "\t",
    "br": "\n",
    "cr": "\n",
    "noBreakHyphen": "-",
    "lastRenderedPageBreak": NEW_PAGE,
}
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback"}
_OFF = ("0", "false", "off")
_MAX_STYLE_DEPTH = 10
_BESIDE = ("header", "footer", "footnotes", "endnotes")
_ROMAN = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_COUNTED_IN = {
    "letter": "abcdefghijklmnopqrstuvwxyz",
    "roman": ["x" * (n // 10) + _ROMAN[n % 10] for n in range(1, 40)],
    "ganada": "가나다라마바사아자차카타파하",
    "decimalenclosedcircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}


def word_flows(content: bytes) -> Iterator[Flow]:
    """Give the body, then headers, footers and notes. Pages are known if Word recorded them."""
    archive = Archive(content)
    path = archive.linked("officeDocument") or "word/document.xml"
    main = archive.xml(path)
    reader = _Reader(
        *(archive.optional_xml(archive.linked(k, path)) for k in ("styles", "numbering"))
    )
    paged = next(main.iter("{*}lastRenderedPageBreak"), None) is not None
    yield Flow(reader.blocks(main), 1 if paged else None)
    for link in archive.links(path).values():
        if link.kind in _BESIDE:
            yield Flow(reader.blocks(archive.xml(link.path)), heading=link.kind.capitalize())


class _Reader:
    def __init__(self, styles: Element, lists: Element) -> None:
        self._styles = {attribute(each, "styleId"): each for each in children(styles, "style")}
        self._inherited = {key: self._formatting(style) for key, style in self._styles.items()}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._levels: dict[str, dict[int, Element]] = {}
        shapes = {attribute(e, "abstractNumId"): e for e in children(lists, "abstractNum")}
        for each in children(lists, "num"):
            levels = children(shapes.get(_value(each, "abstractNumId")), "lvl")
            self._levels[attribute(each, "numId")] = dict(enumerate(levels))

    def blocks(self, parent: Element) -> Iterator[Block]:
        for each in parent:
            if (name := name_of(each)) == "p":
                key = _value(each, "pPr", "pStyle")
                style = self._styles.get(key)
                titled = bool(re.match(r"heading|title", _value(style, "name"), re.I))
                for found in paragraph(self._runs(each, self._inherited.get(key, {}))):
                    yield Paragraph(self._numbered(each, style, found.text), titled)
            elif name == "tbl":
                yield from table(self._cells(each))
            elif name not in _UNSEEN:
                yield from self.blocks(each)

    def _cells(self, element: Element) -> list[TableCell]:
        cells: list[TableCell] = []
        above: dict[int, int] = {}
        rows = [row for row in _within(element, "tr") if child(row, "trPr", "del") is None]
        for number, row in enumerate(rows):
            column = int(_value(row, "trPr", "gridBefore") or 0)
            for cell in _within(row, "tc"):
                width = int(_value(cell, "tcPr", "gridSpan") or 1)
                merge = child(cell, "tcPr", "vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and column in above:
                    top = cells[above[column]]
                    cells[above[column]] = top._replace(rows=number - top.row + 1)
                else:
                    above[column] = len(cells)
                    cells.append(TableCell(list(self.blocks(cell)), number, column, 1, width))
                column += width
        return cells

    def _runs(self, element: Element, formatting: dict[str, str]) -> Iterator[Run]:
        name = name_of(element)
        if name == "t":
            yield Run(element.text or "", _style(formatting))
        elif name in _CHARACTERS:
            yield Run(_CHARACTERS[name])
        elif name == "oMath":
            yield Run(equation_text(element))
        elif name == "txbxContent":
            for line in element.iter("{*}p"):
                yield from (Run("\n"), *self._runs(line, {}), Run("\n"))
        elif name not in _UNSEEN:
            if name == "r" and (own := _properties(element)):
                formatting = formatting | self._inherited.get(own.get("rStyle", ""), {}) | own
            for each in element:
                yield from self._runs(each, formatting)

    def _formatting(self, style: Element | None) -> dict[str, str]:
        """Give a style's run properties, with those of the styles that it is based on."""
        found: dict[str, str] = {}
        for _ in range(_MAX_STYLE_DEPTH):
            if style is not None:
                found = _properties(style) | found
                style = self._styles.get(_value(style, "basedOn"))
        return found

    def _numbered(self, element: Element, style: Element | None, text: str) -> str:
        """Word counts clauses and items itself, and their numbers aren't in the text."""
        listed = element if _value(element, "pPr", "numPr", "numId") else style
        key = _value(listed, "pPr", "numPr", "numId")
        depth = int(_value(listed, "pPr", "numPr", "ilvl") or 0)
        levels, counts = self._levels.get(key, {}), self._counts[key]
        if depth not in levels:
            return text
        counts[depth] = counts.get(depth, -1) + 1
        self._counts[key] = {above: count for above, count in counts.items() if above <= depth}

        def shown(slot: re.Match[str]) -> str:
            level = int(slot[1]) - 1
            number = counts.get(level, 0) + int(_value(levels.get(level), "start") or 1)
            return _counted(number, _value(levels.get(level), "numFmt"))

        bullet = _value(levels[depth], "numFmt") == "bullet"
        label = "-" if bullet else re.sub(r"%(\d)", shown, _value(levels[depth], "lvlText"))
        words = text.lstrip(NEW_PAGE)
        return f"{text.removesuffix(words)}{label} {words}"


def _counted(number: int, form: str) -> str:
    signs = _COUNTED_IN.get(re.sub("^(?:upper|lower)", "", form).lower(), "")
    sign = signs[number - 1] if 0 < number <= len(signs) else str(number)
    return sign.upper() if form.startswith("upper") else sign


def _properties(element: Element) -> dict[str, str]:
    holder = child(element, "rPr")
    if holder is None:
        return {}
    found = holder.iterchildren("{*}strike", "{*}dstrike", "{*}vertAlign", "{*}rStyle")
    return {name_of(each): attribute(each, "val") for each in found}


def _style(formatting: dict[str, str]) -> Style:
    if any(formatting.get(name, "0") not in _OFF for name in ("strike", "dstrike")):
        return Style.STRUCK
    return Style.RAISED if formatting.get("vertAlign") == "superscript" else Style.PLAIN


def _within(parent: Element, name: str) -> Iterator[Element]:
    """Find rows or cells, also inside the content controls that may wrap them."""
    for each in parent:
        yield from [each] if name_of(each) == name else _within(each, name)


def _value(element: Element | None, *path: str) -> str:
    return attribute(child(element, *path), "val")
