"""The latest of the audit, for admins. What the cards said is only in `nodbot export`."""

from sqlalchemy import select

from bot.chat.menu import Option
from bot.chat.views import Notice
from bot.commands.registry import Request, command
from integrations.failures import Failure
from integrations.store.tables import audit as records
from integrations.wording import Text
from tools.context import PersonId

_MAX_ACTIONS = 15
_ADMINS_ONLY = Text(
    "Only admins can read the audit. They are named in policy.admins, in nodbot.toml.",
    "감사 기록은 관리자만 볼 수 있습니다. 관리자는 nodbot.toml의 policy.admins에서 지정합니다.",
)
_NOTHING = Text(
    "The audit has nothing of that kind. It can be narrowed by an @mention, or by a tool's name "
    "such as send_email.",
    "해당하는 감사 기록이 없습니다. @멘션이나 send_email 같은 도구 이름으로 찾을 수 있습니다.",
)
_HEADING = Text("The latest actions ({zone}):", "최근 기록 ({zone}):")


@command(
    "audit",
    Text("Show who asked for and approved what (admins)", "요청과 승인 기록 보기 (관리자)"),
    Option("only", Text("A person or a tool", "사람이나 도구"), required=False),
    rare=True,
)
async def audit(request: Request, only: str = "") -> list[Notice]:
    services, zone = request.services, request.person.zone
    if not await services.policy.is_admin(request.person):
        raise Failure(_ADMINS_ONLY)
    begun = select(records.c.action_id).where(records.c.old_state.is_(None))
    if only:
        who = PersonId.all_in(only, request.person.platform)
        begun = begun.where(records.c.asker == who[0] if who else records.c.tool == only.lower())
    latest = begun.order_by(records.c.id.desc()).limit(_MAX_ACTIONS)
    lines: dict[str, str] = {}
    for row in await services.store.rows(
        select(records).where(records.c.action_id.in_(latest)).order_by(records.c.id)
    ):
        if row.old_state is None:
            at = f"{row.at.astimezone(zone):%m-%d %H:%M}"
            lines[row.action_id] = f"• {at} {row.asker_name}: {row.tool}"
        step = "nod" if row.old_state == row.new_state else row.new_state
        if step not in ("pending", "running"):
            by = "" if row.actor == "nodbot" else f" ({await _name(request, row.actor)})"
            lines[row.action_id] += f" → {step}{by}"
    heading = request.say(_HEADING.format(zone=zone) if lines else _NOTHING)
    return [Notice(text="\n".join([heading, *lines.values()]))]


async def _name(request: Request, actor: str) -> str:
    people, platform = request.services.people, PersonId(actor).platform
    return (await people.get(platform, actor)).name if platform in people.platforms else actor
