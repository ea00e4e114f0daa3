"""Applies the policy to people and calls."""

from collections.abc import Collection, Mapping, Sequence

from bot.chat.places import Place
from bot.chat.platform import Users
from bot.config.policy_rules import Role, Rule
from bot.config.settings import Settings
from bot.people.profiles import People
from bot.queues.inbox import Inbox
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools.context import Person, PersonId
from tools.registry import Tool, check_names

_MAX_APPROVERS = 20

_MEMBERS_ONLY = Text(
    "Sorry, I only work for full members of this team.",
    "죄송하지만 팀의 정식 멤버만 쓸 수 있습니다.",
)
_NOT_A_USER = Text(
    "Sorry, the team's policy doesn't let me work for you (policy.users).",
    "죄송하지만 팀 정책(policy.users)에 따라 사용하실 수 없습니다.",
)
_NOT_HERE = Text(
    "Sorry, the team's policy doesn't let me work here ({key}).",
    "죄송하지만 팀 정책({key})에 따라 이곳에서는 쓸 수 없습니다.",
)
_NOT_A_CALLER = Text(
    "The team's policy allows this use of {tool} only to: {roles}.",
    "팀 정책에 따라 {tool}의 이 요청은 다음 역할만 할 수 있습니다: {roles}.",
)
_NOBODY = Text(
    "The team's policy needs {needs} to approve this, and I can't find so many beside you.",
    "팀 정책에 따라 {needs}의 승인이 필요하지만 승인할 사람을 찾지 못했습니다.",
)
_NEEDS = Text("{count} of {roles}", "{roles} 중 {count}명")
_UNAPPROVED = Text(
    "The team's policy now needs approval that this lacks. Retry asks for it.",
    "현재 팀 정책에 필요한 승인을 받지 않았습니다. 다시 시도하면 승인을 요청합니다.",
)


def approvals_wanted(rules: Sequence[Rule]) -> Text:
    each = [_NEEDS.format(count=r.approvals, roles="/".join(r.approvers) or "-") for r in rules]
    return Text(", and ".join(text.en for text in each), ", ".join(text.ko for text in each))


class Policy:
    """Says who may use Nodbot, who may make a call, and who else must approve it."""

    def __init__(self, settings: Settings, people: People, inbox: Inbox) -> None:
        self._entry, self._roles = settings.config.policy, settings.config.roles
        self._domains = settings.own_domains
        self._people = people
        self._inbox = inbox

    async def admit(self, person: Person, place: Place | None) -> None:
        """Raise unless Nodbot works for this person and, if a place is given, there."""
        entry, platform = self._entry, self._people.platforms.get(person.platform)
        if platform is None or platform.local:
            return
        if not await self._people.is_member(platform.name, person.id):
            raise Failure(_MEMBERS_ONLY)
        if entry.users is not None and not await self.has_role(person.id, entry.users):
            raise Failure(_NOT_A_USER)
        if place is None:
            return
        if place.channel_room is None and not entry.direct_messages:
            raise Failure(_NOT_HERE.format(key="policy.direct_messages"))
        listed = entry.channels is None or place.channel in entry.channels
        if place.channel_room and not listed:
            raise Failure(_NOT_HERE.format(key="policy.channels"))

    async def has_outsiders(self, place: Place) -> bool:
        """Whether anyone whom Nodbot doesn't serve can read there. If that is unknown, they can."""
        if place.reader or not place.channel:
            return False
        platform, users = self._people.platforms.get(place.platform), None
        if self._entry.users is not None:
            roles = [self._roles[role] for role in self._entry.users]
            people, groups = _people_of(place.platform, roles), _groups_of(roles)
            users = Users(frozenset(people), frozenset(groups))
        return platform is None or await platform.has_outsiders(place.channel, users)

    @property
    def has_admins(self) -> bool:
        return bool(self._entry.admins)

    async def is_admin(self, person: Person) -> bool:
        return person.platform == "terminal" or await self.has_role(person.id, self._entry.admins)

    def waives(self, tool: Tool) -> bool:
        return tool.name in self._entry.waive

    async def review(self, person: Person, tool: Tool, arguments: Json) -> list[Rule]:
        """Raise if the person may not make this call. Return the rules that want approvers."""
        rules = [
            r
            for r in self._entry.rules
            if r.covers(tool) and r.when.holds(arguments, self._domains)
        ]
        for rule in rules:
            if rule.callers is not None and not await self.has_role(person.id, rule.callers):
                roles = ", ".join(rule.callers) or "-"
                raise Failure(_NOT_A_CALLER.format(tool=tool.name, roles=roles))
        return [rule for rule in rules if rule.approvers]

    async def approvers(self, asker: Person, rules: Sequence[Rule]) -> list[Person]:
        """The people to ask for approval. Raise if there are too few."""
        asked: dict[str, None] = {}
        for rule in rules:
            members = await self._members(asker.platform, rule.approvers)
            able = [who for who in members if who != asker.id]
            if len(able) < rule.approvals:
                raise Failure(_NOBODY.format(needs=approvals_wanted([rule])))
            asked |= dict.fromkeys(able[:_MAX_APPROVERS])
        return [await self._people.get(asker.platform, who) for who in asked]

    async def satisfied(self, rules: Sequence[Rule], others: Collection[str]) -> bool:
        """Whether these people's approvals are enough, by the roles that they have now."""
        for rule in rules:
            if sum([await self.has_role(who, rule.approvers) for who in others]) < rule.approvals:
                return False
        return True

    async def check_run(
        self,
        asker: Person,
        tool: Tool,
        arguments: Json,
        approvals: Collection[str],
        *,
        waived: bool,
    ) -> None:
        """Raise unless it may still run. Policy or roles may have changed while it waited."""
        await self.admit(asker, None)
        rules = await self.review(asker, tool, arguments)
        enough = await self.satisfied(rules, set(approvals) - {asker.id})
        if not enough or (waived and not self.waives(tool)):
            raise Failure(_UNAPPROVED)

    async def has_role(self, person_id: str, roles: Collection[str]) -> bool:
        name, own_id = PersonId(person_id).platform, PersonId(person_id).local
        wanted = [self._roles[role] for role in roles]
        if any({own_id, person_id} & set(role.people) for role in wanted):
            return True
        groups = _groups_of(wanted)
        platform = self._people.platforms.get(name)
        return bool(groups and platform and await platform.in_a_group(person_id, groups))

    async def _members(self, name: str, roles: Collection[str]) -> list[str]:
        """The people with these roles. If a group can't be listed, known senders are checked."""
        platform, wanted = self._people.platforms.get(name), [self._roles[role] for role in roles]
        if platform is None or platform.local:
            return []
        found = _people_of(name, wanted)
        if groups := _groups_of(wanted):
            listed = await platform.members_of(groups)
            known = await self._inbox.senders(name) if listed is None else []
            found += listed or [who for who in known if await platform.in_a_group(who, groups)]
        return [who for who in dict.fromkeys(found) if await self._people.is_member(name, who)]


def _people_of(platform: str, roles: Sequence[Role]) -> list[str]:
    prefix = f"{platform}:"
    return [prefix + who.removeprefix(prefix) for role in roles for who in role.people]


def _groups_of(roles: Sequence[Role]) -> list[str]:
    return [group for role in roles for group in role.groups]


def check_policy(settings: Settings, tools: Mapping[str, Tool]) -> None:
    """Raise if the policy has a misspelt name, whose rule would silently never apply."""
    entry, servers = settings.config.policy, tuple(settings.config.mcp)
    for name in entry.waive:
        if name not in tools and not name.startswith(servers):
            raise BadInput(
                f"policy.waive in nodbot.toml names “{name}”, which is no tool's own name."
            )
    for number, rule in enumerate(entry.rules):
        key = f"policy.rules.{number}"
        check_names(rule.tools, tools, f"{key}.tools in nodbot.toml", servers)
        taken = {name for tool in tools.values() if rule.covers(tool) for name in tool.parameters}
        names = ", ".join(sorted(taken))
        if taken and rule.when.argument not in (None, *taken):
            raise BadInput(f"{key}.when.argument in nodbot.toml must be one of: {names}.")
        if rule.when.outside and not settings.own_domains:
            raise BadInput(f"{key}.when.outside in nodbot.toml needs NODBOT_TEAM_DOMAINS.")
