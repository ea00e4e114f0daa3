"""Starts `nodbot` as a real process, forked from one that has already done the importing."""

import asyncio
import multiprocessing
import os
import sys
import time

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("pytest", __name__),  # each child imports them anyway
        *(f"bot.cli.{name}" for name in ("main", "ask", "chat", "importing", "run", "tool")),
        *("bot.platforms.slack.setup", "integrations.mail.smtp", "integrations.http.sessions"),
        *("alembic.command", "openai", "openai.resources"),
    ]
)


class Forked:
    """What tests use of asyncio's `Process`."""

    async def start(self, arguments, folder, environment):
        (stdin, typing), (out, stdout), (err, stderr) = (_CONTEXT.Pipe(False) for _ in range(3))
        streams = stdin, stdout, stderr
        self._process = _CONTEXT.Process(
            target=_nodbot, args=(arguments, folder, environment, streams)
        )
        await asyncio.to_thread(self._process.start)
        for each in streams:
            each.close()
        self.stdin = _file(typing, "wb")
        self.stdout, self.stderr = await _reader(out), await _reader(err)
        self.kill, self.terminate = self._process.kill, self._process.terminate
        return self

    @property
    def returncode(self):
        return self._process.exitcode

    async def wait(self):
        ended, loop = asyncio.Event(), asyncio.get_running_loop()
        loop.add_reader(self._process.sentinel, ended.set)
        try:
            await ended.wait()
        finally:
            loop.remove_reader(self._process.sentinel)
        return self.returncode

    async def communicate(self, typed=b""):
        if typed:
            self.stdin.write(typed)
        self.stdin.close()
        out, err, _ = await asyncio.gather(self.stdout.read(), self.stderr.read(), self.wait())
        return out, err


def _file(end, mode):
    with end:
        return os.fdopen(os.dup(end.fileno()), mode, buffering=0)


async def _reader(end):
    reader = asyncio.StreamReader()
    protocol = asyncio.StreamReaderProtocol(reader)
    await asyncio.get_running_loop().connect_read_pipe(lambda: protocol, _file(end, "rb"))
    return reader


def _nodbot(arguments, folder, environment, streams):
    from bot.cli.main import main

    sys.stdin.close()
    for number, end in enumerate(streams):
        os.dup2(end.fileno(), number)
    sys.stdin = os.fdopen(0)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", closefd=False) for number in (1, 2))
    sys.stderr.reconfigure(line_buffering=True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.exit(main(arguments))
