"""`nodbot backup`: one moment of the store, in a new SQLite file."""

import os
import sys
from argparse import Namespace

from bot.cli.script_io import print_json
from bot.cli.startup import named_file, operator_settings, require_store
from bot.records.backups import back_up
from integrations.failures import BadInput
from integrations.store.opening import open_store
from integrations.wording import well_formed


async def main(options: Namespace) -> int:
    settings, file = operator_settings(), named_file(options)
    if options.file.endswith(("/", os.sep)):
        raise BadInput(f"A backup is one file. Name it, as in {file / 'nodbot.db'}.")
    await require_store(settings)
    async with open_store(settings.store_url) as store:
        counts = await back_up(store, file)
    print_json({"file": well_formed(str(file)), "rows": counts})
    if counts["logins"]:
        key = "NODBOT_SECRET_KEY" if settings.secret_key else settings.home / "secret.key"
        print(f"Linked accounts are encrypted. Keep {key} too, somewhere else.", file=sys.stderr)
    return 0
