"""Parses the command line. What a command needs is imported only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from integrations.failures import BadInput, Failure, StoreDown


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nodbot",
        description="A team assistant for chat that acts only when someone nods.",
        epilog="Exit status: 0 done, 1 failed, 2 bad or ambiguous input.",
    )
    parser.set_defaults(module="chat")
    commands = parser.add_subparsers(metavar="COMMAND")

    def command(name: str, summary: str, module: str = "") -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(module=module or name)
        return added

    command("chat", "chat in the terminal (the default)")
    command("run", "serve every configured platform")
    command("init", "set up the platforms and the model, and write .env")
    command("doctor", "try every configured token, scope, model and server")
    ask = command("ask", "run one turn and print the answer")
    ask.add_argument("text", metavar="TEXT", nargs="+")
    ask.add_argument("--json", action="store_true", help="print the steps and the usage too")
    ask.add_argument("--tools", metavar="NAMES", help="only these tools or categories: a,b")
    tool = command("tool", "run one tool, with no model, and print its result as JSON")
    tool.add_argument("name", metavar="NAME")
    tool.add_argument("arguments", metavar="JSON", nargs="?", default="{}")
    when = command("when", "read a time phrase and print its next firings as JSON")
    when.add_argument("phrase", metavar="PHRASE", nargs="+")
    load = command("import", "load .ics, mail and documents, from files or folders", "importing")
    load.add_argument("paths", metavar="FILE", nargs="+")
    files = command("files", "list or delete the team's documents")
    files.add_argument("names", metavar="NAME", nargs="*", help="only these, by name or id")
    files.add_argument("--mail", action="store_true", help="only mail that was taken for documents")
    files.add_argument("--delete", action="store_true", help="delete them, for good")
    score = command("eval", "score models on cases, in a sandbox", "evaluate")
    score.add_argument("files", metavar="FILE", nargs="*", help="your own cases")
    score.add_argument("--model", action="append", metavar="NAME", help="default: every one")
    score.add_argument("--calling", action="append", choices=("guided", "native", "json", "react"))
    score.add_argument("--sample", type=int, metavar="N", help="only so many cases")
    score.add_argument("--json", action="store_true", help="print JSON instead of a table")
    score.add_argument("--verbose", action="store_true", help="show each miss")
    export = command("export", "write out the audit, one person's data, or training examples")
    what = export.add_mutually_exclusive_group()
    what.add_argument("--format", choices=("jsonl", "csv"), default="jsonl", help="of the audit")
    what.add_argument("--training", action="store_true", help="turns as fine-tuning JSONL")
    what.add_argument("--data-of", metavar="ID", help="all that is kept about one person")
    export.add_argument("--since", metavar="DATE")
    export.add_argument("--until", metavar="DATE")
    export.add_argument("--person", action="append", metavar="ID", help="only what they asked")
    export.add_argument("--turn", action="append", metavar="ID", help="only these turns")
    export.add_argument("--private", action="store_true", help="train on private turns too")
    command("backup", "copy the store to a file, even while it is served").add_argument(
        "file", metavar="FILE"
    )
    restore = command("restore", "fill an empty store from a backup, or from a SQLite store")
    restore.add_argument("file", metavar="FILE")
    command("rotate-key", "encrypt linked accounts again with the first secret key", "rotate_key")
    for writing in (ask, tool):
        writing.add_argument("--yes", action="store_true", help="approve every write")
    for scripted in (ask, tool, when, load):
        scripted.add_argument("--now", metavar="ISO", help="act as if it were this time")
        scripted.add_argument("--tz", metavar="ZONE", help="your time zone, such as Asia/Seoul")
    return parser


def _run(options: argparse.Namespace) -> int:
    command = import_module(f"bot.cli.{options.module}").main(options)
    if isinstance(command, int):
        return command
    # uvloop saves a server a tenth of its CPU.
    loop = import_module("uvloop" if options.module == "run" and os.name != "nt" else "asyncio")
    return int(loop.run(command))


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = _parser().parse_args(argv)
    try:
        return _run(options)
    except Failure as failure:
        print(failure, file=sys.stderr)
        return 2 if isinstance(failure, BadInput) else 1
    except StoreDown as error:
        print(
            f"The store can't be used ({error}). Check the disk, or DATABASE_URL.", file=sys.stderr
        )
        return 1
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
