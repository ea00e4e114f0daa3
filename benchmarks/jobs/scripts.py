"""The jobs: what Ana asks, what the model answers, what she clicks, and what must come of it.

A script uses only what the request before it holds, so an id or an address that a result lacks
costs a model call here, as it would with a real model.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.jobs.office import NEWSLETTERS, Office
from integrations.json_data import Json
from tests.fakes.model import Stream, call, calls, uses
from tests.integrations.mail.services import ANA

Answer = Stream | Callable[[Json], Stream]
CHOICE = object()
"""Among a job's clicks: the first of the buttons that offer a choice."""


@dataclass(frozen=True)
class Job:
    """One request, from its message to its effect."""

    name: str
    request: str
    script: Sequence[Answer]
    """The model's calls, step by step. Its closing words follow them."""
    succeeded: Callable[[Office], bool]
    max_model_calls: int | None = None
    clicks: Sequence[object] = ("Approve",)
    attachments: Sequence[tuple[str, bytes]] = ()
    days_to_finish: int = 0


def _result(request: Json, key: str) -> Any:
    """The value under this key in the latest result that has one."""
    results = (json.loads(m["content"]) for m in request["messages"][::-1] if m["role"] == "tool")
    return next(each[key] for each in results if key in each)


def _model_saw(*words: str) -> Callable[[Office], bool]:
    return lambda office: all(each in json.dumps(office.model.results) for each in words)


def _starts(office: Office, title: str) -> list[str]:
    events = office.calendars.events[ANA].values()
    return [each["start"]["dateTime"][:16] for each in events if title in each["summary"]]


def _archive_bulk(request: Json) -> Stream:
    ids = [mail["id"] for mail in _result(request, "messages")]
    return uses("organize_email", ids=ids, action="archive")


def _archived(office: Office) -> bool:
    folders = [mail.folder for mail in office.gmail.boxes[ANA].values()]
    return folders.count("Archive") == NEWSLETTERS


def _reply_and_chase(request: Json) -> Stream:
    (mail,) = _result(request, "messages")
    chase = {"chase_at": "Friday", "chase_body": "Any news on the renewal?"}
    return uses("reply_email", id=mail["id"], body="140 seats. Can you sign?", **chase)


def _move(request: Json) -> Stream:
    (event,) = _result(request, "events")
    return uses("update_event", id=event["id"], start="2027-02-11T16:00")


def _offer(request: Json) -> Stream:
    starts = [slot["start"] for slot in _result(request, "slots")[:3]]
    return uses("offer_times", to=[_result(request, "address")], title="Catch-up", starts=starts)


def _total_by_region(request: Json) -> Stream:
    (table,) = _result(request, "tables")
    sql = f"SELECT region, sum(sales) FROM {table} GROUP BY 1"  # noqa: S608
    return uses("query_database", database="sales.csv", sql=sql)


JOBS = [
    Job(
        "A briefing",
        "Brief me on today.",
        [
            calls(
                call("list_events", start="today"),
                call("search_email", awaiting="me"),
                call("read_channel", channel="all"),
            )
        ],
        _model_saw("Budget review", "Lisbon or Porto", "$49"),
        max_model_calls=2,
        clicks=(),
    ),
    Job(
        "A catch-up",
        "What did I miss in #general since Monday?",
        [uses("read_channel", channel="general", since="Monday")],
        _model_saw("Launch check 0", "$49"),
        max_model_calls=2,
        clicks=(),
    ),
    Job(
        "Finding a time",
        "Find an hour with Min next week, for the roadmap.",
        [uses("find_free_slots", people=["Min"], start="next week", minutes=60, title="Roadmap")],
        lambda office: len(_starts(office, "Roadmap")) == 1,
        max_model_calls=2,
        clicks=(CHOICE, "Approve"),
    ),
    Job(
        "A tidy-up",
        "Archive the newsletters.",
        [uses("search_email", bulk=True, limit=100), _archive_bulk],
        _archived,
        max_model_calls=3,
    ),
    Job(
        "A reply with a chase",
        "Tell Kim it is 140 seats, ask her to sign, and chase her on Friday.",
        [uses("search_email", sender="Kim"), _reply_and_chase],
        lambda office: len(office.gmail.mails) == 2,
        max_model_calls=3,
        days_to_finish=2,
    ),
    Job(
        "Moving a meeting",
        "Move tomorrow's vendor demo to 4pm.",
        [uses("list_events", start="tomorrow", query="vendor"), _move],
        lambda office: _starts(office, "Vendor demo") == ["2027-02-11T16:00"],
    ),
    Job(
        "Offering times to a guest",
        "Offer Dana three times next week.",
        [
            calls(
                call("find_person", name="Dana"),
                call("find_free_slots", people=[], start="next week", buttons=False),
            ),
            _offer,
        ],
        lambda office: len(_starts(office, "Catch-up")) == 3 and len(office.gmail.mails) == 1,
    ),
    Job(
        "A post for later",
        "At 9 tomorrow, tell #general that the office is closed.",
        [uses("post_message", to="#general", text="We are closed.", send_at="tomorrow at 9am")],
        lambda office: any("We are closed." in post.text for post in office.team.posts()),
        days_to_finish=1,
    ),
    Job(
        "Asking the team",
        "Ask Ben and Min: pizza or salad?",
        [uses("ask_people", people=["Ben", "Min"], question="Lunch?", choices=["Pizza", "Salad"])],
        lambda office: all("Pizza" in office.team.dms(who)[-1].buttons for who in ("ben", "min")),
    ),
    Job(
        "Time off",
        "I'm off next Thursday and Friday. Set it up.",
        [uses("set_out_of_office", start="2027-02-18", end="2027-02-20", message="Back Monday.")],
        lambda office: bool(office.calendars.auto_reply.get("enableAutoReply")),
    ),
    Job(
        "A reminder",
        "Remind me tomorrow at 9am to file expenses.",
        [uses("set_reminder", when="tomorrow at 9am", text="file expenses")],
        lambda office: office.team.dms("ana")[-1].text.startswith("⏰ Reminder: file expenses"),
        clicks=(),
        days_to_finish=1,
    ),
    Job(
        "A question about a sheet",
        "Which region sold most?",
        [uses("describe_database", database="sales.csv"), _total_by_region],
        _model_saw("North", "1700"),
        clicks=(),
        attachments=[("sales.csv", b"region,sales\nNorth,900\nSouth,1200\nNorth,800\n")],
    ),
]
