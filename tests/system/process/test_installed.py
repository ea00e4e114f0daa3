"""Installed outside the checkout, Nodbot runs a turn."""

import shutil
import sys

import pytest

from tests.fakes.model import uses
from tests.paths import PROJECT

pytestmark = pytest.mark.install


@pytest.mark.parametrize("source", ["wheel", "git"])
async def test_it_runs_a_turn(shell, model, source):
    async def uv(*arguments):
        program = shell.environment.get("UV") or shutil.which("uv")
        ran = await shell.run(*arguments, program=program, seconds=600)
        assert ran.status == 0, ran.err

    package = f"git+{PROJECT.as_uri()}"
    if source == "wheel":
        await uv("build", "--out-dir", "dist", PROJECT)
        (package,) = shell.folder.glob("dist/*.whl")
    await uv("venv", "--python", sys.executable, "installed")
    await uv("pip", "install", "--python", "installed", package)
    shell.program = shell.folder / "installed" / "bin" / "nodbot"

    model.will(uses("calculate", expression="6*7"), "It is 42.")
    assert (await shell.run("ask", "six sevens?")).out == "It is 42.\n"
    assert model.results == [{"result": "42"}]

    bare = await shell.run("ask", "hello", OPENAI_API_KEY="", OPENAI_BASE_URL="")
    assert (bare.status, bare.err.count("\n")) == (1, 1)
    assert "`local` extra" in bare.err
