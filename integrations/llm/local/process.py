"""Starts and stops the embedded model's child process."""

import asyncio
import json
import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from integrations.failures import BadInput, Failure

CONTEXT_TOKENS = 8192
PREFIXES = "prefixes"


@dataclass(frozen=True)
class LocalServer:
    """Where the embedded model listens, and its token."""

    name: str
    url: str
    token: str
    prefixes: Path
    """The folder in which it saves what it has read."""
    build: str
    """Differs when a saved prefix no longer fits: the engine, the weights and the template."""


def installed() -> bool:
    return all(find_spec(package) for package in ("xllamacpp", "huggingface_hub", "gguf"))


@asynccontextmanager
async def serve(model: str, cache: Path) -> AsyncIterator[LocalServer]:
    """Serve `model` (or the default) on loopback. Download progress goes to stderr."""
    token = secrets.token_urlsafe()
    child = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # a `tools` or `integrations` folder in the working folder must not be imported
        "-m",
        "integrations.llm.local.server",
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )
    assert child.stdin
    assert child.stdout
    try:
        request = {"model": model, "cache": str(cache), "token": token, "context": CONTEXT_TOKENS}
        child.stdin.write(json.dumps(request).encode() + b"\n")
        # A download takes as long as the line needs; its own client gives up on a silent one.
        line = await child.stdout.readline()
        if not line:
            raise Failure(
                "The embedded model stopped while loading. It needs about 6 GB of free memory; "
                "or name a smaller one in NODBOT_LOCAL_MODEL."
            )
        answer = json.loads(line)
        if "error" in answer:
            raise (BadInput if answer.get("bad_input") else Failure)(answer["error"])
        yield LocalServer(answer["name"], answer["url"], token, cache / PREFIXES, answer["build"])
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
