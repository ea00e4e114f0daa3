"""`nodbot rotate-key`: afterwards, only the first of NODBOT_SECRET_KEY's keys is needed."""

import sys
from argparse import Namespace
from dataclasses import asdict

from bot.app import open_app
from bot.cli.script_io import print_json
from bot.cli.startup import operator_settings, require_store
from bot.records.key_rotation import rotate
from integrations.failures import BadInput, Failure


async def main(options: Namespace) -> int:
    settings = operator_settings()
    if not settings.secret_key:
        raise BadInput(
            "Set NODBOT_SECRET_KEY=new,old first. Make the new key with `openssl rand -hex 32`. "
            f"If it has never been set, the old one is in {settings.home / 'secret.key'}."
        )
    await require_store(settings)
    async with open_app(settings, [], None) as app:
        rotated = await rotate(app.store, app.accounts.vault)
    print_json(asdict(rotated))
    if rotated.unreadable:
        raise Failure(
            f"None of the keys opens {len(rotated.unreadable)} of them. Add their key to "
            "NODBOT_SECRET_KEY and run this again, or have their owners use /nod connect."
        )
    print("Everything is under the first key. The others can be dropped.", file=sys.stderr)
    return 0
