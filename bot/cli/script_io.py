"""What the commands for scripts share: `--now` and JSON output. It loads no settings."""

import json
from argparse import Namespace
from datetime import datetime
from zoneinfo import ZoneInfo

from integrations.clock import Clock, system_clock
from integrations.failures import BadInput

STILL_PENDING = "Nothing was done yet: approve it in `nodbot chat`, or run this with --yes."


def clock_of(options: Namespace, zone: ZoneInfo) -> Clock:
    if not options.now:
        return system_clock
    try:
        now = datetime.fromisoformat(options.now.strip().upper())
        if not 1900 <= now.year <= 2200:
            raise ValueError(now)
    except ValueError as error:
        raise BadInput("--now must be an ISO time, such as 2027-03-05T09:00+09:00.") from error
    return lambda: now if now.tzinfo else now.replace(tzinfo=zone)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))
