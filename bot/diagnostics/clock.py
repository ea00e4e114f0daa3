"""Compares this machine's clock with a service's."""

from datetime import datetime
from email.utils import parsedate_to_datetime

from bot.diagnostics.checks import CheckResult

MAX_SKEW_SECONDS = 60


def check_clock(service: str, date_header: str, now: datetime) -> CheckResult:
    """Compare `now` with the `Date` header of an answer that has just come."""
    try:
        skew = (now - parsedate_to_datetime(date_header)).total_seconds()
    except (ValueError, TypeError):
        return CheckResult.warning(f"{service} gave no time, so check this machine's clock.")
    if abs(skew) <= MAX_SKEW_SECONDS:
        return CheckResult(True, f"This machine's clock agrees with {service}'s.")
    return CheckResult(
        False,
        f"This machine's clock is {abs(skew) / 60:.0f} min {'ahead of' if skew > 0 else 'behind'} "
        f"{service}'s, so reminders would come at the wrong time. Turn on time synchronisation.",
    )
