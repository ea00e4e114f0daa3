"""Starts a runtime as a process of its own, and reads what that process uses."""

import asyncio
import json
import os
import random
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.speed.copies import copy_original
from benchmarks.speed.model import Json
from benchmarks.speed.script import EARLIER, ORIGINAL, Conversation, Foul, Turn
from benchmarks.speed.stage import Stage

NODBOT, BARE = "nodbot", "bare"
RUNTIMES = {
    NODBOT: "Nodbot",
    "agents_sdk": "OpenAI Agents SDK",
    "pydantic_ai": "pydantic-ai",
    "langgraph": "LangGraph",
    BARE: "bare loop",
}
NODBOT_COMMAND = str(Path(sys.executable).with_name("nodbot"))
AT_ONCE = 50
_ROOT = Path(__file__).parents[2]
_SETTLING = 0.1


def clean_environment(folder: Path) -> dict[str, str]:
    """No key, proxy or tracing of the caller's reaches a child, and bytecode is kept."""
    kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
    own = {"HOME": str(folder), "NODBOT_HOME": str(folder), "NODBOT_TZ": "UTC"}
    return kept | own | {"PYTHONPATH": str(_ROOT)}


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time, with that of its children, living or dead."""
    total = 0.0
    for each in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(each.cpu_times()[:4])
    return total


def resident_mb(process: psutil.Process) -> float:
    family = [process, *process.children(recursive=True)]
    return float(sum(each.memory_info().rss for each in family) / 1e6)


@dataclass(frozen=True)
class Bout:
    """Some turns, and what they took."""

    seconds: Sequence[float]
    per_second: float
    cpu_ms: float
    """For one turn."""


@dataclass
class Bot:
    runtime: str
    stage: Stage
    folder: Path
    settings: Mapping[str, str]
    unused: list[Conversation] = field(default_factory=list)
    """Stored conversations, each with exactly the 20 messages."""
    processes: list[psutil.Process] = field(default_factory=list)

    @property
    def store(self) -> Path:
        return self.folder / "store.db"

    async def learn_history(self, conversations: int, people: int = AT_ONCE) -> None:
        async with self.running():
            for earlier, (question, answer) in enumerate(EARLIER):
                turn = Turn(question, answer, earlier, calls=False)
                await self.stage.answer_to(await self.stage.ask(ORIGINAL, turn))
            await asyncio.sleep(_SETTLING)
        self.unused = [Conversation(number + 1, people) for number in range(conversations)]
        if self.runtime != BARE:
            await copy_original(self._environment()["DATABASE_URL"], self.unused)
        random.Random(0).shuffle(self.unused)  # noqa: S311

    def take(self, count: int) -> list[Conversation]:
        return [self.unused.pop() for _ in range(count)]

    async def play(self, turns: int, at_once: int = 1, pause: float = 0) -> Bout:
        clock = asyncio.get_running_loop().time
        used, began = sum(map(cpu_seconds, self.processes)), clock()
        seconds = await self.stage.play(self.take(turns), at_once, pause)
        per_second = turns / (clock() - began)
        await asyncio.sleep(_SETTLING)  # what is done after the last answer counts too
        used = sum(map(cpu_seconds, self.processes)) - used
        return Bout(seconds, per_second, used * 1000 / turns)

    @asynccontextmanager
    async def running(self, command: Sequence[str] = ()) -> AsyncIterator[psutil.Process]:
        """One more process, from when it has connected to Slack."""
        peer = [sys.executable, "-m", "benchmarks.speed.peers", self.runtime]
        command = command or ([NODBOT_COMMAND, "run"] if self.runtime == NODBOT else peer)
        sockets, log = self.stage.slack.sockets, self.folder / "log"
        others = len(sockets)
        with log.open("ab") as output:
            child = await asyncio.create_subprocess_exec(
                *command, cwd=self.folder, env=self._environment(), stdout=output, stderr=output
            )
        self.processes.append(process := psutil.Process(child.pid))
        watcher = asyncio.create_task(self._watch(child))
        try:
            await self.stage.until(lambda: len(sockets) > others, "starting")
            yield process
            self.stage.check()
        except Foul as foul:
            if not hasattr(foul, "__notes__"):  # an inner one has named the culprit
                foul.add_note(f"{RUNTIMES[self.runtime]}'s log:\n{log.read_text()[-3000:]}")
            raise
        finally:
            watcher.cancel()
            self.processes.remove(process)
            await _stop(child)
        await self.stage.until(lambda: len(sockets) == others, "disconnecting")

    async def _watch(self, child: asyncio.subprocess.Process) -> None:
        self.stage.call_foul(f"{RUNTIMES[self.runtime]} ended with status {await child.wait()}")

    def _environment(self) -> dict[str, str]:
        return clean_environment(self.folder) | {
            "SLACK_API_URL": f"{self.stage.url}/api/",
            "SLACK_BOT_TOKEN": "xoxb-benchmark",
            "SLACK_APP_TOKEN": "xapp-benchmark",
            "OPENAI_BASE_URL": f"{self.stage.url}/v1",
            "OPENAI_API_KEY": "sk-benchmark",
            "DATABASE_URL": f"sqlite:///{self.store}",
            "NODBOT_MODEL": "scripted",
            "NODBOT_TURNS_PER_MINUTE": "100000",
            "NODBOT_WELCOME": "0",  # it comes once in a person's life, and not in a turn
            **self.settings,
        }


async def _stop(child: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        child.terminate()
    try:
        await asyncio.wait_for(child.wait(), 30)
    except TimeoutError:
        child.kill()
        await child.wait()


@asynccontextmanager
async def open_bot(
    runtime: str = NODBOT, brief: Json | None = None, **settings: str
) -> AsyncIterator[Bot]:
    """A peer is given the `brief`, which Nodbot fills with the instructions and tools it sends."""
    brief = {} if brief is None else brief
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="nodbot-speed-")))
        (folder / "brief.json").write_text(json.dumps(brief))
        stage = await stack.enter_async_context(Stage(brief).serving())
        yield Bot(runtime, stage, folder, settings)
