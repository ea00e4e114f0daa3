"""Scores models on FunctionChat-Bench, which is in Korean.

Usage: python -m benchmarks.functionchat [--model NAME] [--calling WAY] [--sample N]
"""

import json
from argparse import Namespace
from pathlib import Path

from benchmarks.public_sets import parser_for, records, run
from bot.cli.evaluate import evaluate
from bot.evaluation.cases import Case, CaseFile, World
from integrations.json_data import Json


def source(folder: Path) -> CaseFile:
    cases = [
        _case(
            record, f"single {name}", [record["query"]], tools, json.loads(record["ground_truth"])
        )
        for record in records(folder / "singlecall.jsonl")
        for name, tools in record["tools"].items()
    ]
    for record in records(folder / "calldecision.jsonl"):
        said = [each["content"] for each in record["input_messages"] if each["role"] != "system"]
        calls = record["ground_truth"].get("tool_calls")
        call = calls[0]["function"] if calls else None
        cases.append(_case(record, record["category"], said, record["input_tools"], call))
    return CaseFile("FunctionChat", World.model_validate({"zone": "Asia/Seoul"}), cases)


def _case(
    record: Json, group: str, said: list[str], offered: list[Json], call: Json | None
) -> Case:
    tools = {each["function"]["name"]: each["function"] for each in offered}
    calls = [{call["name"]: _arguments(record, call, tools[call["name"]])}] if call else []
    earlier = list(zip(said[:-1:2], said[1::2], strict=True))
    asked = {"id": f"{group} {record['serial_num']}", "ask": said[-1], "earlier": earlier}
    return Case.model_validate(
        asked | {"group": group, "steps": 1, "tools": list(tools.values()), "calls": calls}
    )


def _arguments(record: Json, call: Json, tool: Json) -> Json:
    """The other acceptable values are JSON, or else a sentence that is meant for a judge."""
    right, listed = json.loads(call["arguments"]), record["acceptable_arguments"] or ""
    others = json.loads(listed) if listed.startswith("{") else {}
    accepted = {}
    for name in tool["parameters"].get("properties", {}):
        also = others.get(name, [])
        accepted[name] = {"any": [right.get(name), *(also if isinstance(also, list) else [also])]}
    return accepted


async def main(options: Namespace) -> int:
    return await evaluate([source(options.data)], options)


if __name__ == "__main__":
    run(parser_for(__doc__, "functionchat"), main)
