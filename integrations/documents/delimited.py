"""Reads CSV and other delimited text into a grid."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import PurePath

from integrations.documents.formats import decode
from integrations.documents.grids import Cell, Grid, check_cells, tidy
from integrations.failures import BadInput
from integrations.wording import Text

_DELIMITERS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.I)
_LIST_OF_NUMBERS = re.compile(r"[^\n,;\t|]+(?:\n+-?\d[\d.]*(?:,\d+)?)+\s*")

_OPEN_QUOTE = Text(
    "In “{name}”, a quotation mark on line {line} isn't closed where its cell ends. "
    "Close it, or double it if it is part of the text.",
    "“{name}” 파일 {line}행의 따옴표가 셀 끝에서 닫히지 않았습니다. "
    "따옴표를 닫거나, 내용의 일부라면 두 번 써 주세요.",
)


def csv_grid(name: str, content: bytes) -> Grid:
    text = decode(name, content).lstrip("\ufeff").rstrip("\x1a")
    csv.field_size_limit(1 << 30)
    if declared := _DECLARED.match(text):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    elif _LIST_OF_NUMBERS.fullmatch(text[:5000].rpartition("\n")[0] or text):
        delimiter = ";"  # under a lone heading, 1,5 is one number
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _evenness(text[:200_000], each))
    source = io.StringIO(text).readlines()
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    lines, number, cells = [], 1, 0
    for row in reader:
        spanned = source[number - 1 : reader.line_num]
        if len(spanned) > 1 and not _is_quoted_well(spanned, delimiter):
            raise BadInput(_OPEN_QUOTE.format(name=name, line=number))
        check_cells(name, cells := cells + len(row))
        if any(values := [tidy(cell) for cell in row]):
            lines.append((number, list[Cell](values)))
        number = reader.line_num + 1
    return Grid(PurePath(name).stem, lines, delimiter)


def _evenness(text: str, delimiter: str) -> int:
    """How many of the first rows it splits into the same number of cells, if most split at all."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, 200) if row]
    start = next((at for at, width in enumerate(widths) if width > 1), 0)
    split = Counter(width for width in widths if width > 1)
    if not split or (start and split.total() <= max(1, (len(widths) - start) / 2)):
        return 0
    return max(split.values()) + (start == 0)


def _is_quoted_well(lines: list[str], delimiter: str) -> bool:
    """A stray quote is harmless within a line, but one left open swallows the rows below it."""
    try:
        list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
