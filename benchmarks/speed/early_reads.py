"""Reads of 3, 2 and 1 seconds, whose calls stream in a second apart."""

import asyncio
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from aiohttp import web

from benchmarks.speed.bots import NODBOT_COMMAND, clean_environment
from benchmarks.speed.options import Options, progress
from benchmarks.speed.script import Foul
from benchmarks.speed.table import Report, Row, at_most
from tests.fakes.base import loopback

_SECONDS = (3, 2, 1)
_PLUGIN = '''
import asyncio
from tools import Context, Effect, tool

@tool(category="benchmark", effect=Effect.READ)
async def wait(ctx: Context, seconds: int) -> str:
    """Take so long."""
    return await asyncio.sleep(seconds, "waited")
'''


async def measure(options: Options, report: Report) -> None:
    progress("Reads that start while the model writes")
    requested: list[float] = []

    async def complete(request: web.Request) -> web.StreamResponse:
        requested.append(time.perf_counter())
        results = (await request.text()).count("waited")
        await (response := web.StreamResponse()).prepare(request)

        async def send(**choice: object) -> None:
            await response.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

        for index, seconds in enumerate(() if results else _SECONDS):
            await asyncio.sleep(1 if index else 0)
            function = {"name": "wait", "arguments": json.dumps({"seconds": seconds})}
            await send(delta={"tool_calls": [{"index": index, "function": function}]})
        await send(delta={"content": f"{results} results" * bool(results)}, finish_reason="stop")
        return response

    async with loopback(web.post("/chat/completions", complete)) as url:
        if "3 results" not in (printed := await _ask(url)):
            raise Foul(f"nodbot ask printed: {printed}")
    name, taken = "Next model request, after reads of 3, 2 and 1 s", requested[1] - requested[0]
    report.rows.append(Row(name, " ms", taken * 1000, "the slowest read", 3000, at_most(1.2)))


async def _ask(url: str) -> str:
    with TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("waiting.py").write_text(_PLUGIN)
        folder.joinpath("nodbot.toml").write_text('plugins = ["waiting.py"]')
        environment = clean_environment(folder) | {"OPENAI_BASE_URL": url}
        child = await asyncio.create_subprocess_exec(
            NODBOT_COMMAND, "ask", "go", cwd=folder, env=environment, stdout=asyncio.subprocess.PIPE
        )
        return (await child.communicate())[0].decode()
