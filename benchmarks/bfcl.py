"""Scores models on the Berkeley Function Calling Leaderboard's single-turn cases.

Usage: python -m benchmarks.bfcl [--model NAME] [--calling WAY] [--sample N]
"""

from argparse import Namespace
from pathlib import Path
from typing import Any

from benchmarks.public_sets import parser_for, records, run
from bot.cli.evaluate import evaluate
from bot.evaluation.cases import Case, CaseFile, World
from integrations.json_data import Json

_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
_KEPT = ("description", "enum", "required", "default", "minimum", "maximum")


def source(folder: Path) -> CaseFile:
    files = sorted(folder.glob("*.jsonl"))
    cases = [_case(record, file.stem) for file in files for record in records(file)]
    return CaseFile("BFCL", World(), cases)


def _case(record: Json, group: str) -> Case:
    """Models' APIs take no dot in a name."""
    ((message,),) = record["question"]
    tools = {
        each["name"]: each
        | {"name": each["name"].replace(".", "_"), "parameters": _schema(each["parameters"])}
        for each in record["function"]
    }
    calls = [
        {tools[name]["name"]: _arguments(listed, tools[name]["parameters"]["properties"])}
        for call in record["ground_truth"]
        for name, listed in call.items()
    ]
    asked = {"id": record["id"], "group": group, "ask": message["content"], "steps": 1}
    return Case.model_validate(asked | {"tools": list(tools.values()), "calls": calls})


def _schema(shape: Json) -> Json:
    """It names types as Python does."""
    schema = {"type": _TYPES.get(shape["type"], shape["type"])}
    schema |= {key: shape[key] for key in _KEPT if key in shape}
    if "items" in shape:
        schema["items"] = _schema(shape["items"])
    if "properties" in shape:
        schema["properties"] = {name: _schema(each) for name, each in shape["properties"].items()}
    return schema


def _arguments(listed: Json, parameters: Json) -> Json:
    """A parameter that the answer doesn't list must be left out."""
    return {name: _any_of(listed.get(name, [""])) for name in parameters}


def _any_of(values: list[Any]) -> Json:
    return {"any": [None if value == "" else _value(value) for value in values]}


def _value(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _any_of(each) for name, each in value.items()}
    return list(map(_value, value)) if isinstance(value, list) else value


async def main(options: Namespace) -> int:
    return await evaluate([source(options.data)], options)


if __name__ == "__main__":
    run(parser_for(__doc__, "bfcl"), main)
