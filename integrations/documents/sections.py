"""A stretch of a file's text that can be cited as one place."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """Text that shares one page, sheet and heading."""

    text: str
    page: int | None = None
    sheet: str | None = None
    heading: str | None = None
    """The nearest above it. In a table, the header row."""
