"""Scores models on WorkBench's calendar and mail tasks, with Nodbot's own tools.

Usage: python -m benchmarks.workbench [--model NAME] [--calling WAY] [--sample N]
       python -m benchmarks.workbench --replay   (checks the tools, with no model)
"""

import csv
import sys
from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.public_sets import parser_for, records, run
from bot.cli.evaluate import evaluate
from bot.config.settings import read_settings
from bot.evaluation.cases import Case, CaseFile, World, sample
from bot.evaluation.questions import Question, prepared
from bot.evaluation.running import Run
from bot.evaluation.scoring import same_changes
from integrations.json_data import Json
from tools.builtin import BUILTIN

_FIELDS = {"event_name": "title", "event_start": "start"}
_TABLES = ("calendar", "email", "multi_domain")


class WorkBench:
    def __init__(self, folder: Path) -> None:
        self._events = _rows(folder / "calendar_events.csv", "event_id")
        self._mail = _rows(folder / "emails.csv", "email_id")
        self._addresses = (folder / "email_addresses.csv").read_text(encoding="utf-8").split()
        self._tasks = {
            f"{table} {number}": task
            for table in _TABLES
            for number, task in enumerate(records(folder / f"{table}.jsonl"), 1)
        }

    def source(self) -> CaseFile:
        events = {
            f"event {key}": {"title": row["event_name"], "start": row["event_start"]}
            | {"minutes": row["duration"], "attendees": row["participant_email"]}
            for key, row in self._events.items()
        }
        mail = {
            f"mail {key}": {"sender": row["sender/recipient"], "subject": row["subject"]}
            | {"date": row["sent_datetime"], "body": _lines(row["body"])}
            for key, row in self._mail.items()
        }
        people = [f"{a.partition('@')[0].replace('.', ' ').title()} <{a}>" for a in self._addresses]
        office = {"now": "2023-11-30T00:00", "me": "Sam <sam@atlas.com>", "people": people}
        world = World.model_validate(office | {"events": events, "mail": mail})
        return CaseFile("WorkBench", world, [self._case(*each) for each in self._tasks.items()])

    def _case(self, name: str, task: Json) -> Case:
        ours = [self._ours(each["tool"], each["arguments"]) for each in task["answer"]]
        first = [finding for finding, _ in ours if finding]
        asked = {
            "id": name,
            "group": name.split()[0],
            "ask": _lines(task["query"]),
            "may_read": True,
        }
        return Case.model_validate(asked | {"first": first, "calls": [call for _, call in ours]})

    def _ours(self, tool: str, given: Json) -> tuple[Json | None, Json]:
        """A read that shows the id, and the call."""
        finding, target = None, {}
        if "event_id" in given:
            day = self._events[given["event_id"]]["event_start"][:10]
            finding = {"list_events": {"start": day, "end": day}}
            target = {"id": f"$event {given['event_id']}"}
        elif "email_id" in given:
            row = self._mail[given["email_id"]]
            day, sender = row["sent_datetime"][:10], row["sender/recipient"]
            finding = {"search_email": {"sender": sender, "since": day, "until": day}}
            target = {"id": f"$mail {given['email_id']}"}
        match tool:
            case "calendar.create_event":
                event = _event(given)
                span = {name: event[name] for name in ("start", "end", "attendees")}
                call = {"create_event": {"title": event["event"]} | span}
            case "calendar.update_event":
                call = {"update_event": target | {_FIELDS[given["field"]]: given["new_value"]}}
            case "calendar.delete_event":
                call = {"cancel_event": target}
            case "email.send_email":
                text = {"subject": given["subject"], "body": given["body"]}
                call = {"send_email": {"to": [given["recipient"]]} | text}
            case "email.reply_email":
                call = {"reply_email": target | {"body": given["body"]}}
            case "email.forward_email":
                call = {"forward_email": target | {"to": [given["recipient"]]}}
            case "email.delete_email":
                call = {"delete_email": target}
            case _:
                raise ValueError(tool)
        return finding, call

    def changes(self, name: str) -> Iterator[Json]:
        """What the answer does to WorkBench's own tables, worked out with none of our tools.

        A mail is compared in mail's usual form: `Re:` before a reply's subject, and `Fwd:` and the
        original's headers on a forward, where WorkBench has nothing and `FW:`.
        """
        added, removed = {"change": "added"}, {"change": "removed"}
        for call in self._tasks[name]["answer"]:
            given = call["arguments"]
            event = self._events.get(given.get("event_id"), {})
            mail = self._mail.get(given.get("email_id"), {})
            match call["tool"]:
                case "calendar.create_event":
                    yield added | _event(given)
                case "calendar.update_event":
                    yield removed | _event(event)
                    yield added | _event(event | {given["field"]: given["new_value"]})
                case "calendar.delete_event":
                    yield removed | _event(event)
                case "email.send_email":
                    yield added | _sent(given["subject"], given["recipient"], given["body"])
                case "email.reply_email":
                    reply = _sent(f"Re: {mail['subject']}", mail["sender/recipient"], given["body"])
                    yield added | reply | {"answers": f"mail {given['email_id']}"}
                case "email.forward_email":
                    quoted = {"has": [mail["sender/recipient"], _lines(mail["body"])]}
                    yield added | _sent(f"Fwd: {mail['subject']}", given["recipient"], quoted)
                case "email.delete_email":
                    yield removed | {"mail": f"mail {given['email_id']}"}

    def is_reached(self, question: Question) -> bool:
        """Our reads show each id that the answer needs, and our writes leave the right tables."""
        shown = str([each.outcome.result for each in question.first])
        ids = [each.arguments["id"] for each in question.calls if "id" in each.arguments]
        expected, zone = list(self.changes(question.case.id)), question.template.world.zone
        return all(each in shown for each in ids) and same_changes(expected, question.changes, zone)


def _rows(path: Path, key: str) -> dict[str, Json]:
    with path.open(encoding="utf-8", newline="") as file:
        return {row[key]: row for row in csv.DictReader(file)}


def _lines(text: str) -> str:
    return text.replace("\\n", "\n")


def _event(row: Json) -> Json:
    start = datetime.fromisoformat(row["event_start"])
    end = start + timedelta(minutes=int(row["duration"]))
    span = {"start": start.isoformat(), "end": end.isoformat()}
    return {"event": row["event_name"], "attendees": [row["participant_email"]]} | span


def _sent(subject: str, recipient: str, body: object) -> Json:
    return {"sent": subject, "to": [recipient], "body": body}


async def replay(bench: WorkBench, size: int | None) -> dict[str, bool]:
    """Whether each task's right answer reaches its expected state."""
    async with prepared(sample([bench.source()], size), read_settings({}), BUILTIN) as questions:
        return {each.case.id: bench.is_reached(each) for each in questions}


def _by_its_own_rule(done: Run) -> str:
    scored = [each for each in done.results if not each.unanswered]
    reached = sum(each.marks.state and not each.error for each in scored)
    return (
        f"{done.model}, {done.mode}: by final state alone, {reached} of {len(scored)} tasks pass."
    )


async def main(options: Namespace) -> int:
    bench = WorkBench(options.data)
    if not options.replay:
        return await evaluate([bench.source()], options, _by_its_own_rule)
    reached = await replay(bench, options.sample)
    for name in (name for name, right in reached.items() if not right):
        print(f"Not reached: {name}", file=sys.stderr)
    print(
        "A check of the tools, not a model's score: replaying the right answers reaches the "
        f"expected final state in {sum(reached.values())} of {len(reached)} tasks."
    )
    return int(not all(reached.values()))


if __name__ == "__main__":
    parser = parser_for(__doc__, "workbench")
    parser.add_argument("--replay", action="store_true", help="check the tools, with no model")
    run(parser, main)
