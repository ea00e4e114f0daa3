"""The child process, which runs calls. It imports little, so that it starts quickly."""

import faulthandler
import os
import pickle
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress

from integrations.failures import Failure


def serve(memory: int) -> None:
    """Until the parent's pipe closes."""
    if memory and sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is already in force
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    with os.fdopen(os.dup(1), "wb") as answers, suppress(EOFError):
        os.dup2(2, 1)  # whatever a library prints is no part of an answer
        while True:
            seconds, call = pickle.load(sys.stdin.buffer)  # noqa: S301 - from our own parent
            # This ends it even inside C code, and after the parent has died.
            faulthandler.dump_traceback_later(seconds + 1, exit=True)
            pickle.dump(_answer(*call), answers)
            answers.flush()
            faulthandler.cancel_dump_traceback_later()


def _answer(
    function: Callable[..., object], arguments: tuple[object, ...]
) -> tuple[object, Exception | None]:
    try:
        return function(*arguments), None
    except Failure as failure:
        return None, failure
    except MemoryError:
        raise
    except Exception as error:  # its words could quote a file or a password
        broke = ChildProcessError(type(error).__name__)
        broke.add_note("".join(traceback.format_tb(error.__traceback__)))
        return None, broke


serve(int(sys.argv[1]))
