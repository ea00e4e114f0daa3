"""Lets `python -m bot` stand for `nodbot`."""

import sys

from bot.cli.main import main

sys.exit(main())
