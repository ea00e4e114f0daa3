"""Reads the tables of a file as typed values, in a child process."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from integrations.documents.formats import EMPTY, Kind, kind_of
from integrations.documents.layout import Sheet, find_tables
from integrations.documents.readers import read_grids
from integrations.documents.worker import in_child
from integrations.failures import BadInput
from integrations.wording import Text

if TYPE_CHECKING:  # the child process has no use for the store
    from integrations.documents.library import StoredFile


_NO_TABLE = Text(
    "“{name}” has no table that I can query. read_document gives its text.",
    "“{name}” 파일에는 조회할 수 있는 표가 없습니다. 본문은 read_document로 읽을 수 있습니다.",
)
_SEVERAL = Text(
    "This is one of {count} tables in “{name}”, with lines {first} to {last}.",
    "“{name}”에 있는 표 {count}개 중 하나로, {first}~{last}행입니다.",
)
_SHEET_KINDS = ("csv", "text", "workbook", "xml workbook")


async def read_sheets(file: "StoredFile", largest: int) -> list[Sheet]:
    """Give at least one table, or raise a `BadInput` that says why there is none."""
    kind = kind_of(file.name, file.content, largest)
    return await in_child(sheets_of, file.name, file.content, kind, largest)


def sheets_of(name: str, content: bytes, kind: Kind, largest: int) -> list[Sheet]:
    found = [t for grid in read_grids(name, content, kind, largest) for t in find_tables(grid)]
    if not found:
        raise BadInput((EMPTY if kind in _SHEET_KINDS else _NO_TABLE).format(name=name))
    by_name: dict[str, list[Sheet]] = {}
    for sheet in [sheet for sheet in found if sheet.rows] or found[:1]:  # less any cover sheet
        by_name.setdefault(sheet.name, []).append(sheet)
    taken = {each.casefold() for each in by_name}
    return [sheet for alike in by_name.values() for sheet in _numbered(alike, taken)]


def _numbered(sheets: list[Sheet], taken: set[str]) -> Iterator[Sheet]:
    """Let the longest of a sheet's tables keep its name, and number the others in order."""
    if len(sheets) == 1:
        yield sheets[0]
        return
    longest, numbers = max(sheets, key=lambda sheet: len(sheet.rows)), count(2)
    names = (name for n in numbers if (name := f"{longest.name}_{n}").casefold() not in taken)
    for sheet in sorted(sheets, key=lambda sheet: sheet is not longest):
        note = _SEVERAL.format(
            count=len(sheets), name=sheet.name, first=sheet.lines[0], last=sheet.lines[-1]
        )
        name = sheet.name if sheet is longest else next(names)
        yield replace(sheet, name=name, notes=[note, *sheet.notes])
