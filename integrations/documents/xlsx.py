"""Finds what python-calamine leaves out of an .xlsx file: formulas, errors and some formats."""

import io
import re
from datetime import date, timedelta

from lxml import etree

from integrations.documents.archives import Archive, attribute, child, children, link_id
from integrations.documents.grids import Cell, adds_own_column

_WORKBOOK = "xl/workbook.xml"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA_OR_ERROR = re.compile(rb'<(?:\w+:)?f[ >]| t="e"')
_ZERO_PADDED = re.compile(r"0[0-]*0")  # 00000, 000-0000-0000
_ASIAN_DATES = {str(each) for each in (*range(27, 32), 34, 35, 36, *range(50, 59))}
_DATE = "date"


class Xlsx:
    """The sheets of an .xlsx file, by name, as XML."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        book, links = archive.xml(_WORKBOOK), archive.links(_WORKBOOK)
        sheets = [each for each in book.iter("{*}sheet") if link_id(each) in links]
        self._paths = {each.get("name"): links[link_id(each)].path for each in sheets}
        from_1904 = attribute(child(book, "workbookPr"), "date1904") in ("1", "true")
        self._epoch = date(1904, 1, 1) if from_1904 else date(1899, 12, 30)
        styles = archive.optional_xml(archive.linked("styles", _WORKBOOK))
        codes = dict.fromkeys(_ASIAN_DATES, _DATE)
        for each in children(child(styles, "numFmts"), "numFmt"):
            codes[each.get("numFmtId", "")] = re.sub(r'[\\"]', "", each.get("formatCode", ""))
        self._formats = {
            str(at): code
            for at, each in enumerate(children(child(styles, "cellXfs"), "xf"))
            if (code := codes.get(each.get("numFmtId", ""), "")) == _DATE
            or _ZERO_PADDED.fullmatch(code)
        }

    def area(self, sheet: str) -> int:
        """Count the cells of the rectangle that holds all of a sheet's values."""
        letters, first, last = set(), None, b"0"
        for found in _FILLED_CELL.finditer(self._archive.read(self._paths[sheet])):
            letters.add(found[1])
            first, last = first or found[2], found[2]
        width = max((_column(each.decode()) + 1 for each in letters), default=0)
        return width * (int(last) - int(first or 0) + 1)

    def complete(self, sheet: str, rows: dict[int, list[Cell]]) -> dict[int, list[int]]:
        """Put into `rows` what the sheet shows, and give the cells whose formulas are totals."""
        source, totals = self._archive.read(self._paths[sheet]), dict[int, list[int]]()
        styled = any(f' s="{style}"'.encode() in source for style in self._formats)
        if not (styled or _FORMULA_OR_ERROR.search(source)):
            return totals
        shared: dict[str | None, bool] = {}
        line = 0
        for _, row in etree.iterparse(io.BytesIO(source), tag="{*}row", resolve_entities=False):
            line, column = int(row.get("r", line + 1)), -1
            for cell in row:
                column = (
                    _column(cell.get("r", "").rstrip("0123456789")) if cell.get("r") else column + 1
                )
                shown = cell.findtext("{*}v") if cell.get("t") == "e" else None
                if len(cell) and cell[0].tag.endswith("}f"):
                    formula, key = cell[0].text or "", cell[0].get("si")
                    if formula:  # the cells that share a formula only point to it
                        shared[key] = adds_own_column(formula, column)
                    if shared.get(key):
                        totals.setdefault(line, []).append(column)
                    # One that can give "" may have been calculated to just that.
                    if not cell.findtext("{*}v") and cell.get("t") != "str" and '""' not in formula:
                        shown = f"={formula}"
                elif cell.get("s") not in self._formats and not shown:
                    continue
                values = rows.setdefault(line, [])
                values += [None] * (column + 1 - len(values))
                values[column] = shown or self._formatted(values[column], cell.get("s"))
            row.clear()
        return totals

    def _formatted(self, value: Cell, style: str) -> Cell:
        code = self._formats.get(style)
        if not code or not isinstance(value, int | float) or value < 0:
            return value
        if code == _DATE:
            return (self._epoch + timedelta(int(value))).isoformat() if value < 2e6 else value
        digits = str(value).zfill(code.count("0"))
        padded = isinstance(value, int) and digits[0] == "0"
        return code.replace("0", "{}").format(*digits) if padded else value


def _column(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - 64
    return number - 1
