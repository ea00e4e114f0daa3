"""Starts child processes and hands them calls. One that has long been idle ends."""

import asyncio
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

_IDLE_SECONDS = 30


class Died(ChildProcessError):
    """The child ended without an answer, most likely for want of memory."""


class Pool:
    """A few child processes, which take calls in turn."""

    def __init__(self, size: int, memory: int = 0) -> None:
        """`memory` limits each child's bytes, on Linux."""
        self._threads = ThreadPoolExecutor(size, "child")  # each keeps one child
        self._own = threading.local()
        self._memory = memory

    async def run(
        self, seconds: float, function: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Call a module's function in a child, which a time-out or a cancellation kills.

        A `Failure` comes back as it is, and any other error as a `ChildProcessError`.
        """
        job = _Job(seconds, (function, arguments))
        try:
            running = asyncio.get_running_loop().run_in_executor
            answer = await running(self._threads, job.run, self._take)
        except asyncio.CancelledError:
            job.stop()
            raise
        if answer is None:
            raise TimeoutError if job.stopped else Died(function.__name__)
        result: Result
        result, error = answer
        if error:
            raise error
        return result

    def _take(self) -> "_Child":
        child: _Child | None = getattr(self._own, "child", None)
        if not (child and child.take()):
            child = self._own.child = _Child(self._memory)
        return child


class _Child:
    """It starts out taken."""

    def __init__(self, memory: int) -> None:
        # -P: a `tools` or `integrations` folder in the working folder must not be imported.
        command = [sys.executable, "-P", "-m", "integrations.child", str(memory)]
        self.process = Popen(  # noqa: S603
            command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
        )
        self._busy = threading.Lock()
        self._busy.acquire()
        self._retirement: threading.Timer | None = None

    def take(self) -> bool:
        if self._retirement:
            self._retirement.cancel()
        return self.process.poll() is None and self._busy.acquire(blocking=False)

    def give_back(self) -> None:
        self._retirement = _after(_IDLE_SECONDS, self._retire)
        self._busy.release()

    def _retire(self) -> None:
        if self._busy.acquire(blocking=False):
            self.end()

    def ask(self, request: object) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        # Loading from the pipe lets other threads run between frames.
        return pickle.load(self.process.stdout)  # noqa: S301 - from our own child

    def end(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()


class _Job:
    def __init__(self, seconds: float, call: object) -> None:
        self.stopped = False
        self._seconds = seconds
        self._call = call
        self._child: _Child | None = None
        self._lock = threading.Lock()

    def run(self, take: Callable[[], _Child]) -> Any:
        with self._lock:
            if self.stopped:
                return None
            child = self._child = take()
        limit, answer = _after(self._seconds, self.stop), None
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                answer = child.ask((self._seconds, self._call))
        finally:
            limit.cancel()
            with self._lock:
                self._child = None
            if answer is None or self.stopped:
                child.end()
            else:
                child.give_back()
        return answer

    def stop(self) -> None:
        with self._lock:
            self.stopped = True
            if self._child:
                self._child.process.kill()


def _after(seconds: float, act: Callable[[], object]) -> threading.Timer:
    timer = threading.Timer(seconds, act)
    timer.daemon = True
    timer.start()
    return timer
