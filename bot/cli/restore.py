"""`nodbot restore`: fills an empty store from a backup, or from another SQLite store."""

import sys
from argparse import Namespace

from bot.app import open_app
from bot.cli.script_io import print_json
from bot.cli.startup import named_file, operator_settings
from bot.records.backups import restore


async def main(options: Namespace) -> int:
    async with open_app(operator_settings(), [], None) as app:
        counts = await restore(named_file(options), app.store)
    print_json({"rows": counts})
    if counts["logins"]:
        print(
            "Linked accounts need the key that they were stored under, in NODBOT_SECRET_KEY. "
            "`nodbot rotate-key` shows whether it opens them.",
            file=sys.stderr,
        )
    return 0
