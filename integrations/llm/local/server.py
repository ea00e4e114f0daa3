"""The child process: serves the embedded model on loopback until its parent goes away.

It reads one line of JSON (`model`, `cache`, `token`, `context`) and answers with one
(`url`, `name` and `build`, or `error`).
"""

import json
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from integrations.failures import BadInput, Failure
from integrations.llm.local.process import PREFIXES
from integrations.llm.local.weights import Weights, find_weights


def _end_with_parent() -> None:
    """The pipe closes however the parent ends, even by SIGKILL, and even during a download."""
    sys.stdin.read()
    os._exit(0)


def _engine() -> Any:
    # Threads that spin while they wait for each other are several times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    try:
        import xllamacpp
    except ImportError as error:
        raise Failure(
            f"The embedded model's engine didn't load ({error}). "
            "On Debian and Ubuntu it needs `apt install libgomp1`."
        ) from error
    return xllamacpp


def _serve(engine: Any, weights: Weights, token: str, context: int, prefixes: Path) -> Any:
    params = engine.CommonParams()
    params.model.path = str(weights.path)
    params.chat_template = weights.template
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [token]  # the server allows every origin, so any web page could reach it
    params.ui = False
    params.endpoint_slots = False
    prefixes.mkdir(mode=0o700, parents=True, exist_ok=True)
    params.slot_save_path = f"{prefixes}{os.sep}"
    params.n_ctx = context
    params.n_parallel = 1
    params.cache_ram_mib = 0  # a long prefix comes back from its file just as quickly
    params.verbosity = -1  # its log would land in the middle of the chat
    try:
        return engine.Server(params)
    except RuntimeError as error:
        raise BadInput(
            f"{weights.path} didn't load as a model. Check NODBOT_LOCAL_MODEL and the free memory."
        ) from error


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to act on
    request = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_end_with_parent)
    watcher.start()
    answer: dict[str, object]
    try:
        engine = _engine()
        weights = find_weights(request["model"], cache := Path(request["cache"]))
        server = _serve(engine, weights, request["token"], request["context"], cache / PREFIXES)
        build = repr((engine.__version__, weights, weights.path.stat().st_size))
        answer = {"url": f"{server.listening_address}/v1", "name": weights.name, "build": build}
    except Failure as failure:
        answer = {"error": str(failure), "bad_input": isinstance(failure, BadInput)}
    except Exception as error:
        answer = {"error": f"The embedded model didn't start ({error!r})."}
    print(json.dumps(answer), flush=True)
    watcher.join()


if __name__ == "__main__":
    main()
