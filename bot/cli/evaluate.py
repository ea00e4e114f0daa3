"""`nodbot eval`: scores models on the shipped cases, or on a team's own."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from bot.cli.script_io import print_json
from bot.cli.startup import operator_settings
from bot.config.settings import Settings
from bot.evaluation.cases import CaseFile, sample
from bot.evaluation.files import SHIPPED, read_cases
from bot.evaluation.questions import Question, prepared
from bot.evaluation.report import as_json, explained, tables
from bot.evaluation.running import Result, Run, run
from bot.extensions.plugins import plugins_of
from bot.models.catalog import NamedModel, configured_models, open_catalog
from bot.toolbox.executor import NO_MODEL
from integrations.failures import BadInput, Failure
from integrations.llm.entry import CallingMode, ModelEntry
from tools.builtin import BUILTIN

_EMBEDDED = "embedded"


async def main(options: Namespace) -> int:
    paths = dict.fromkeys(map(Path, options.files)) or SHIPPED
    return await evaluate([read_cases(path) for path in paths], options)


async def evaluate(
    sources: Sequence[CaseFile], options: Namespace, show: Callable[[Run], str] | None = None
) -> int:
    """Score each model and print the report. `show` adds a line under the tables for each run."""
    if options.sample is not None and options.sample < 1:
        raise BadInput("--sample is a number of cases: 1 or more.")
    settings, tools, runs = operator_settings(), dict(BUILTIN), list[Run]()
    entries, console = _entries(settings, options.model), Console(stderr=True, soft_wrap=True)
    for plugin in plugins_of(settings.config):
        tools |= plugin.tools_beside(tools)
    unopened = False
    async with prepared(sample(sources, options.sample), settings, tools) as questions:
        for name, entry in entries.items():
            try:
                async with open_catalog(settings, entries={name: entry}) as catalog:
                    assert catalog
                    (named,) = catalog.models.values()
                    for mode in dict.fromkeys(options.calling or [entry.calling]):
                        runs.append(await _watch(named, mode, questions, console, options.verbose))
            except Failure as failure:
                if len(entries) == 1 and not runs:
                    raise
                # What the other models have scored, and cost, mustn't be lost.
                console.out(f"{name} was not scored. {failure}", highlight=False)
                unopened = True
    if options.json:
        print_json({"runs": list(map(as_json, runs))})
    elif runs:
        print(*tables(runs), *(map(show, runs) if show else ()), sep="\n\n")
    return int(unopened or any(each.unanswered for done in runs for each in done.results))


async def _watch(
    named: NamedModel,
    mode: CallingMode,
    questions: Sequence[Question],
    console: Console,
    verbose: bool,
) -> Run:
    title = f"{named.name}, {mode}"
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(mode, total=len(questions))

        def tell(result: Result) -> None:
            progress.advance(task)
            if verbose:
                console.out(explained(result), highlight=False)

        console.out(f"Scoring {title}. Cases: {len(questions)}.", highlight=False)
        return await run(named, mode, questions, tell)


def _entries(settings: Settings, names: Sequence[str] | None) -> dict[str, ModelEntry]:
    configured = configured_models(settings)
    if not (names or configured):
        raise Failure(NO_MODEL)
    entries = {}
    for name in names or configured:
        if name in configured:
            entries[name] = configured[name]
        elif name == _EMBEDDED:
            entries[""] = ModelEntry(vendor="embedded")
        elif (settings.openai_key or settings.openai_url) and not settings.config.models:
            # Without named models, any name that the one endpoint knows will do.
            entries |= configured_models(settings.model_copy(update={"model": name}))
        else:
            known = ", ".join(dict.fromkeys([*filter(None, configured), _EMBEDDED]))
            raise BadInput(f"There is no model called “{name}”. There are: {known}.")
    return entries
