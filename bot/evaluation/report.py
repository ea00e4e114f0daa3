"""A run's figures, as JSON and as tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from json import dumps
from statistics import median

from wcwidth import wcswidth

from bot.evaluation.running import COUNTS, Result, Run
from bot.evaluation.sandbox import ACCEPTED
from integrations.json_data import Json

_MARKS = {
    "passed": "Passed",
    "tool_choice": "Tool choice",
    "arguments": "Arguments",
    "unwanted_calls": "Unwanted calls",
    "final_state": "Final state",
}
_HEADINGS = [*_MARKS.values(), "Median s", "Requests", "Tokens in", "Cached", "Tokens out", "Cost"]


def as_json(run: Run) -> Json:
    return {
        "model": run.model,
        "calling": run.mode,
        "calling_asked": run.asked_mode,
        "not_answered": sum(each.unanswered for each in run.results) + run.left,
        "total": figures(run.results),
        "groups": {name: figures(results) for name, results in _groups(run.results).items()},
        "cases": list(map(_case, run.results)),
    }


def figures(results: Sequence[Result]) -> Json:
    """Sum up results: each mark as a count out of a total, and tokens as a request's mean."""
    scored = [each for each in results if not each.unanswered]
    marks = [each.marks for each in scored]
    used = {name: sum(each.usage[name] for each in scored) for name in COUNTS}
    requests = used.pop("model_calls")
    costs = [each.cost for each in results if each.cost is not None]
    return {
        "passed": _share(each.passed for each in scored),
        "tool_choice": _share(each.tools for each in marks),
        "arguments": {
            "count": sum(each.calls_right for each in marks),
            "of": sum(each.calls_made for each in marks),
        },
        "unwanted_calls": _share(each.unwanted for each in marks),
        # Where nothing should change and nothing did, doing nothing at all would earn the mark.
        "final_state": _share(r.marks.state for r in scored if r.question.changes or r.changes),
        "median_seconds": round(median(each.seconds for each in scored), 2) if scored else None,
        "requests": requests,
        "tokens_a_request": {
            name.removesuffix("_tokens"): round(count / (requests or 1))
            for name, count in used.items()
        },
        "cost": sum(costs) if costs else None,
    }


def tables(runs: Sequence[Run]) -> Iterator[str]:
    for run in runs:
        groups = _groups(run.results) | {"all": list(run.results)}
        yield f"{_title(run)}\n\n{_table('Cases', groups)}"
        if failed := [each for each in run.results if each.unanswered]:
            count = len(failed) + run.left
            yield f"{count} not scored, because the model's service failed: {failed[-1].error}"
    if runs[1:]:
        yield f"Side by side\n\n{_table('Model', {_title(r): list(r.results) for r in runs})}"
    yield "Tokens are one request's mean. Lookups, charts and plug-ins were scored but not run."


def explained(result: Result) -> str:
    """Describe a pass in one line, and a miss with what was wanted and what happened."""
    case, marks = result.question.case, result.marks
    if result.passed:
        return f"pass  {case.id} ({result.seconds:.1f} s)"
    faults = {
        "tool choice": marks.tools is False,
        "arguments": marks.calls_right < marks.calls_made,
        "unwanted call": marks.unwanted,
        "final state": not marks.state,
        "answer": marks.answer is False,
        result.error: result.error,
    }
    lines = [f"asked  {case.ask}"]
    lines += [f"wanted {each.tool} {_compact(each.arguments)}" for each in case.calls]
    for call in result.calls:
        refusal = "" if call.status in ACCEPTED else f" → {call.note or call.status}"
        lines.append(f"called {call.tool} {_compact(call.arguments)}{refusal}")
    lines += [f"said   {_compact(result.reply)}"] if result.reply else []
    named = ", ".join(name for name, found in faults.items() if found)
    return "\n      ".join([f"FAIL  {case.id} ({result.seconds:.1f} s): {named}", *lines])


def _case(result: Result) -> Json:
    case = result.question.case
    return {
        "id": case.id,
        "group": case.stratum,
        "language": case.language,
        "passed": result.passed,
        "marks": asdict(result.marks),
        "calls": [each.to_json() for each in result.calls],
        "changes": result.changes,
        "expected_changes": result.question.changes,
        "reply": result.reply,
        "error": result.error or None,
        "seconds": round(result.seconds, 2),
        "usage": dict(result.usage) | {"cost": result.cost},
    }


def _groups(results: Sequence[Result]) -> dict[str, list[Result]]:
    strata, languages = defaultdict(list), defaultdict(list)
    for each in results:
        strata[each.question.case.stratum].append(each)
        languages[each.question.case.language].append(each)
    return strata | (languages if len(languages) > 1 else {})


def _share(marks: Iterable[bool | None]) -> Json:
    given = [each for each in marks if each is not None]
    return {"count": sum(given), "of": len(given)}


def _title(run: Run) -> str:
    refused = "" if run.mode == run.asked_mode else f" (it refused {run.asked_mode})"
    return f"{run.model}, {run.mode}{refused}"


def _table(corner: str, groups: dict[str, list[Result]]) -> str:
    """Lay out a table in Markdown, which can be pasted and isn't cut to a terminal's width."""
    rows = [[corner, *_HEADINGS], *([name, *_cells(figures(r))] for name, r in groups.items())]
    widths = [max(map(wcswidth, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    padded = (
        [cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in padded)


def _cells(total: Json) -> list[str]:
    shares = [total[name] for name in _MARKS]
    seconds, cost = total["median_seconds"], total["cost"]
    return [
        *(f"{each['count']}/{each['of']}" if each["of"] else "-" for each in shares),
        "-" if seconds is None else f"{seconds:.1f}",
        *(f"{count:,}" for count in (total["requests"], *total["tokens_a_request"].values())),
        "-" if cost is None else f"${cost:.4f}",
    ]


def _compact(value: object) -> str:
    return dumps(value, ensure_ascii=False)
