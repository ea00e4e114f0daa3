"""`[policy]` and `[roles]`, as `nodbot.toml` has them."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal, InvalidOperation
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from integrations.json_data import Json, texts_in
from tools.registry import Tool

_ADDRESS = re.compile(r"\S+@([\w.-]+)>?")


def _an_id(form: str, wanted: str) -> AfterValidator:
    """A name in its place would silently match nothing."""

    def check(text: str) -> str:
        if not re.fullmatch(form, text):
            raise ValueError(f"it must be the id of one {wanted}, and not its name")
        return text

    return AfterValidator(check)


_UserId = Annotated[str, _an_id(r"[UW][A-Z0-9]+|\d+|[a-z]+:\w+", "user, such as U024BE7LH")]
_GroupId = Annotated[str, _an_id(r"S[A-Z0-9]+|\d+", "user group or role, such as S0614TZR7")]
ChannelId = Annotated[str, _an_id(r"[CDG][A-Z0-9]+|\d+", "channel, such as C024BE7LR")]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Role(_Table):
    """A `[roles.NAME]` table: people and groups, by id."""

    people: list[_UserId] = []
    """Slack or Discord ids."""
    groups: list[_GroupId] = []
    """The ids of Slack user groups or Discord roles."""


class Condition(_Table):
    """A rule's `when`, all of which must hold."""

    outside: bool = False
    """An address among the arguments is outside the team's domains."""
    argument: str | None = None
    above: Decimal | None = None
    matches: re.Pattern[str] | None = None

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if (self.argument is None) != (self.above is None and self.matches is None):
            raise ValueError("`argument` goes together with `above` or `matches`")
        if "outside" in self.model_fields_set and not self.outside:
            raise ValueError("`outside` can only be true; leave it out for any address")
        if self.matches and "\b" in self.matches.pattern:
            raise ValueError(r"in double quotes \b is a backspace, so put `matches` in single ones")
        return self

    def holds(self, arguments: Json, domains: Collection[str]) -> bool:
        if self.outside and not outsiders(arguments, domains):
            return False
        values = list(texts_in(arguments.get(self.argument))) if self.argument else []
        if self.above is not None and not any(_exceeds(each, self.above) for each in values):
            return False
        return self.matches is None or any(self.matches.search(each) for each in values)


class Rule(_Table):
    """A `[[policy.rules]]` table: who may make some calls, and who must approve them."""

    tools: Annotated[list[str], Field(min_length=1)]
    """Names or categories."""
    when: Condition = Condition()
    callers: list[str] | None = None
    approvers: list[str] = []
    approvals: Annotated[int, Field(ge=1, le=5)] = 1
    """How many of the approvers must agree, beside the asker."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if "approvals" in self.model_fields_set and not self.approvers:
            raise ValueError("`approvals` needs `approvers`")
        if self.callers is None and not self.approvers:
            raise ValueError("it needs `callers` or `approvers`")
        return self

    def covers(self, tool: Tool) -> bool:
        return tool.name in self.tools or tool.category in self.tools


class PolicyEntry(_Table):
    """The `[policy]` table."""

    users: list[str] | None = None
    channels: list[ChannelId] | None = None
    direct_messages: bool = True
    admins: list[str] = []
    waive: list[str] = []
    """Tools that run with no card."""
    rules: list[Rule] = []

    def roles_named(self) -> Iterator[tuple[str, str]]:
        """Each with the key that names it."""
        lists = {"users": self.users, "admins": self.admins}
        for number, rule in enumerate(self.rules):
            lists |= {
                f"rules.{number}.{key}": getattr(rule, key) for key in ("callers", "approvers")
            }
        return ((f"policy.{key}", role) for key, roles in lists.items() for role in roles or ())


def outsiders(arguments: Json, domains: Collection[str]) -> list[str]:
    """The arguments that are an address in none of the domains, nor below one."""
    team = tuple(f".{domain}" for domain in domains)
    found = filter(None, map(_ADDRESS.fullmatch, texts_in(arguments)))
    return list(
        dict.fromkeys(each[0] for each in found if not f".{each[1].lower()}".endswith(team))
    )


def _exceeds(text: str, limit: Decimal) -> bool:
    """What can't be read as a number is not known to be within the limit."""
    try:
        return Decimal(text) > limit
    except InvalidOperation:
        return True
