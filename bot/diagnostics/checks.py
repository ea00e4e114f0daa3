"""What `nodbot doctor` reports."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class CheckResult:
    """One line of `nodbot doctor`'s report."""

    healthy: bool
    text: str
    """For a fault or a warning, this says what to do about it."""
    warns: bool = False

    @classmethod
    def warning(cls, text: str) -> Self:
        """Report something that may be intended, or that couldn't be found out."""
        return cls(True, text, warns=True)

    def __str__(self) -> str:
        label = "warn" if self.warns else "ok" if self.healthy else "FAIL"
        return f"{label:4} {self.text}"
