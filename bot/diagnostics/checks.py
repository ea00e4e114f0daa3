"""What `nodbot doctor` reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckResult:
    """One line of `nodbot doctor`'s report."""

    healthy: bool
    text: str
    """For a fault, this says how to mend it."""
