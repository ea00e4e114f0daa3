import asyncio
import os
import sys
import threading
from pathlib import Path

import pytest

from integrations.child.pool import Pool
from integrations.documents import worker
from integrations.documents.worker import in_child
from integrations.failures import BadInput
from tests.paths import PROJECT

LARGE = bytes(400_000)


@pytest.fixture(autouse=True)
def parsers_in_children(monkeypatch):
    """New children, which can import this file's parsers."""
    monkeypatch.setenv("PYTHONPATH", str(PROJECT))
    for name in ("_for_small", "_for_large"):
        monkeypatch.setattr(worker, name, Pool(2, worker.MAX_MEMORY))


def process_id(name, content):
    print("a parser's chatter")
    return os.getpid()


def endless(name, content, started=None):
    if started:
        with Path(started).open("w") as pipe:
            pipe.write(str(os.getpid()))
    threading.Event().wait()


def greedy(name, content):
    return bytearray(worker.MAX_MEMORY)


def broken(name, content):
    raise KeyError(content)


async def test_a_parsers_own_error_is_a_damaged_file_and_is_not_quoted(caplog):
    caplog.set_level("INFO")
    with pytest.raises(BadInput, match="damaged"):
        await in_child(broken, "a.pdf", b"salary")
    assert ("KeyError" in caplog.text, "salary" in caplog.text) == (True, False)


async def test_many_files_share_two_children():
    children = set(await asyncio.gather(*(in_child(process_id, "a", b"") for _ in range(40))))
    assert len(children) <= 2
    assert os.getpid() not in children


async def test_a_parser_that_takes_too_long_is_stopped_and_the_next_file_is_read(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(worker, "MAX_SECONDS", 0.05)
        with pytest.raises(BadInput, match=r"“slow\.pdf” takes more than 0\.05 seconds"):
            await in_child(endless, "slow.pdf", b"")
    assert await in_child(process_id, "a", b"") != os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is set on Linux only")
async def test_a_parser_that_takes_too_much_memory_is_stopped():
    with pytest.raises(BadInput, match="GB of memory"):
        await in_child(greedy, "vast.pdf", b"")


async def test_large_files_dont_hold_up_small_ones_and_stop_when_abandoned(tmp_path):
    large, busy = [], []
    for pipe in (tmp_path / "first", tmp_path / "second"):
        os.mkfifo(pipe)
        large.append(asyncio.create_task(in_child(endless, "a", LARGE, str(pipe))))
        busy.append(int(await asyncio.to_thread(pipe.read_text)))
    assert await in_child(process_id, "a", b"") not in busy
    for task in large:
        task.cancel()
    assert await in_child(process_id, "a", LARGE) not in busy
