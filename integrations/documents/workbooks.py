"""Reads .xlsx, .xlsb, .xls and .ods workbooks with python-calamine."""

import io
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from integrations.documents.archives import Archive
from integrations.documents.formats import LOCKED
from integrations.documents.grids import Cell, Grid, Merge, SheetDetails, check_cells, grid_of, tidy
from integrations.documents.opendocument import ods_details
from integrations.documents.worker import DAMAGED
from integrations.documents.xlsx import Xlsx
from integrations.failures import BadInput


def workbook_grids(name: str, content: bytes) -> list[Grid]:
    """Give the sheets that aren't hidden. A formula gives the value that was saved with it."""
    try:
        return list(_grids(name, content))
    except PasswordError:
        raise BadInput(LOCKED.format(name=name)) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which can't be imported
            raise BadInput(DAMAGED.format(name=name)) from None
        raise


def _grids(name: str, content: bytes) -> Iterator[Grid]:
    xlsx, known = None, {}
    if content.startswith(b"PK"):
        archive = Archive(content)
        for path in archive.paths:
            if path.endswith((".xml", ".bin", ".rels")):
                archive.read(path)  # calamine would unpack past a size that is understated
        if "xl/workbook.xml" in archive.paths:
            xlsx = Xlsx(archive)
        elif "content.xml" in archive.paths:
            known = ods_details(archive)
    count = 0
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                continue
            if xlsx:  # calamine sets memory aside for the whole rectangle
                check_cells(name, count + xlsx.area(about.name))
            sheet = book.get_sheet_by_name(about.name)
            (top, left), (_, right) = sheet.start or (0, 0), sheet.end or (0, 0)
            check_cells(name, count := count + sheet.height * (right + 1))
            margin: list[Cell] = [None] * left
            rows = {
                n: [*margin, *map(_cell, row)] for n, row in enumerate(sheet.to_python(), top + 1)
            }
            details = known.get(about.name, SheetDetails())
            for (row, column), (last_row, last_column) in sheet.merged_cell_ranges or ():
                details.merges.append(
                    Merge(row + 1, column, last_row - row + 1, last_column - column + 1)
                )
            if xlsx:
                details.total_cells = xlsx.complete(about.name, rows)
            yield grid_of(about.name, rows, details)


def _cell(value: object) -> Cell:
    match value:
        case str():
            return tidy(value) if value else None
        case float() if value.is_integer() and abs(value) < 2**63:
            return int(value)
        case float():
            return float(f"{value:.15g}")  # Excel shows no more digits
        case bool():
            return str(value).upper()
        case datetime() if value.time() == time():
            return value.date().isoformat()
        case datetime():
            return value.isoformat(" ", "seconds")
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            sign = "-" if value.days < 0 else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value if isinstance(value, int) else None
