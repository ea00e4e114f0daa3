"""Loads tools from the files in `nodbot.toml` and from installed packages."""

import hashlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import get_type_hints

from bot.config.toml_file import Config
from integrations.failures import BadInput
from integrations.wording import Text
from tools import Context
from tools.registry import Tool, tools_in

_GROUP = "nodbot.tools"
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # what models' APIs accept


@dataclass(frozen=True)
class Plugin:
    """A file or an entry point that holds tools."""

    name: str
    load: Callable[[], object]
    """Gives a module, or one tool."""
    file: Path | None = None

    def tools_beside(self, taken: Mapping[str, Tool]) -> dict[str, Tool]:
        try:
            with redirect_stdout(sys.stderr):  # stdout is for a command's result
                found = _tools_of(self.load())
        except (Exception, SystemExit) as error:
            raise self._refusal(_cause(error, self.file)) from error
        # It may import a tool that is already there, in order to call it.
        added = {name: tool for name, tool in found.items() if taken.get(name) is not tool}
        if not added:
            raise self._refusal("it has no tool. Put @tool(category=...) above an async function")
        for name, tool in added.items():
            if fault := "has the name of another tool" if name in taken else _fault_in(tool):
                raise self._refusal(f"its tool {name} {fault}")
        return added

    def _refusal(self, cause: str) -> BadInput:
        return BadInput(f"The plug-in {self.name} can't be used: {cause.rstrip('.')}.")


def plugins_of(config: Config) -> list[Plugin]:
    paths = {(config.folder / Path(name).expanduser()).resolve(): name for name in config.plugins}
    installed = sorted(entry_points(group=_GROUP), key=lambda entry: entry.name)
    return [
        *(Plugin(name, partial(_run, path), path) for path, name in paths.items()),
        *(Plugin(f"{entry.name} ({entry.value})", entry.load) for entry in installed),
    ]


def _run(path: Path) -> ModuleType:
    # Under its own name, a file called calendar.py would replace Python's module.
    name = f"nodbot_plugin_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = spec_from_file_location(name, path)
    if not path.exists():
        raise BadInput(f"there is no file at {path}. Check `plugins` in nodbot.toml")
    if not (spec and spec.loader):
        raise BadInput("it must be a file whose name ends in .py")
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it; last, so they hide none
    sys.modules[name] = module = module_from_spec(spec)  # dataclasses and pydantic look there
    spec.loader.exec_module(module)
    return module


def _tools_of(loaded: object) -> dict[str, Tool]:
    if isinstance(loaded, Tool):
        return {loaded.name: loaded}
    return tools_in(loaded) if isinstance(loaded, ModuleType) else {}


def _fault_in(tool: Tool) -> str | None:
    """What would otherwise show only when the model calls it."""
    parameters = list(inspect.signature(tool.function).parameters.values())
    if not _NAME.fullmatch(tool.name):
        return "needs a name of at most 64 ASCII letters, digits and underscores"
    if not isinstance(tool.title, Text):
        return "needs Text(english, korean) as its title"
    if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in parameters):
        return "must name each parameter, with no *args, **kwargs or /"
    try:
        hints = get_type_hints(tool.function)
        if not parameters or hints.get(parameters[0].name, Context) is not Context:
            return "must take `ctx: Context` first"
        names = set(tool.parameters)
    except Exception as error:
        return f"has a parameter whose type can't be used ({_cause(error, None)})"
    if "replaces" in names:
        return "has a parameter called `replaces`, which Nodbot uses to correct a card"
    if not names.issuperset(tool.sends_out):
        return "needs a list of its own parameters' names as `sends_out`"
    return None


def _cause(error: BaseException, file: Path | None) -> str:
    if isinstance(error, BadInput):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [f"line {frame.lineno}: " for frame in frames if frame.filename == str(file)]
    said = str(error).strip().partition("\n")[0][:200]
    return f"{lines[-1] if lines else ''}{type(error).__name__}: {said}".removesuffix(": ")
