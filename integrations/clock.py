"""Everything that needs the time is handed a clock, so that tests and `--now` can set it."""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]

_MAX_DOUBT_SECONDS = 600
_DOUBT_PER_SECOND = 0.001
_DRIFT_SECONDS = 2


def _elapsed() -> float:
    """Seconds that nobody can set, and that go on while the machine sleeps."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class SteadyClock:
    """The machine's clock, whose jumps count only once they have lasted.

    Until then it gives the earlier of the two times, at which nothing expires too soon. A jump of
    a day must last 86 seconds, so a virtual machine that was paused overnight is soon right again.
    """

    def __init__(
        self, wall: Callable[[], float] = time.time, elapsed: Callable[[], float] = _elapsed
    ) -> None:
        self._wall = wall
        self._elapsed = elapsed
        self._offset = wall() - elapsed()
        self._doubted_since: float | None = None

    def __call__(self) -> datetime:
        wall, elapsed = self._wall(), self._elapsed()
        jump = abs(wall - elapsed - self._offset)
        since = elapsed if self._doubted_since is None else self._doubted_since
        doubt = min(jump * _DOUBT_PER_SECOND, _MAX_DOUBT_SECONDS)
        if jump < _DRIFT_SECONDS or elapsed - since >= doubt:
            self._offset, self._doubted_since = wall - elapsed, None
            return datetime.fromtimestamp(wall, UTC)
        self._doubted_since = since
        return datetime.fromtimestamp(min(wall, elapsed + self._offset), UTC)


system_clock: Clock = SteadyClock()
