"""`nodbot when`: how a time phrase is read, with no model and no store."""

import atexit
import gc
import os
from argparse import Namespace
from itertools import islice

_SHOWN = 5


def main(options: Namespace) -> int:
    # It is over in a moment, so importing and ending are its cost.
    gc.disable()
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or every package is searched
    from bot.cli.script_io import clock_of, print_json
    from bot.config.environment import default_zone, load_environment
    from integrations.wording import well_formed
    from tools.when.phrases import read_request
    from tools.when.zones import read_zone

    setting = load_environment().get("NODBOT_TZ", "")
    zone = read_zone(options.tz) if options.tz else default_zone(setting)
    now = clock_of(options, zone)().astimezone(zone)
    reading = read_request(well_formed(" ".join(options.phrase)), now)
    firings = islice(reading.schedule.firings(now), _SHOWN)
    print_json({"next": [firing.isoformat() for firing in firings], "text": reading.text})
    return 0
