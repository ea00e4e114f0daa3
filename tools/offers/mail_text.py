"""The words of an offer's mail, and of its chase."""

from zoneinfo import ZoneInfo

from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.mail.common import for_card
from tools.mail.sending import text_of_mail
from tools.offers.holds import meeting_at
from tools.when.spelling import spell_range

_OPENING = Text(
    "Hello,\n\nI'd like to find a time for “{title}”.",
    "안녕하세요.\n\n“{title}” 일정을 잡고자 합니다.",
)
_AGAIN = Text(
    "Hello,\n\nA short reminder about “{title}”.",
    "안녕하세요.\n\n“{title}” 일정으로 다시 연락드립니다.",
)
_TIMES = Text(
    "Would one of these suit you? The time zone is {zone}.\n\n{times}\n\n"
    "Please reply with its number, and I'll send an invitation. Thank you.",
    "아래 시간 중 편하신 때가 있을까요? 시간대는 {zone} 기준입니다.\n\n{times}\n\n"
    "편하신 시간의 번호를 알려 주시면 일정 초대를 보내 드리겠습니다. 감사합니다.",
)


async def mail_and_chase(ctx: Context, offer: Json) -> tuple[str, str]:
    """Each is an opening, the numbered times and the signature."""
    signature, title = for_card(await ctx.accounts.signature(ctx.asker)).strip(), offer["title"]

    closing = "" if signature else f"\n\n{for_card(ctx.asker.real_name or ctx.asker.name)}"

    def text(opening: str) -> str:
        return text_of_mail(f"{opening}\n\n{_times(ctx, offer)}{closing}", signature)

    opening = offer["body"] or ctx.say(_OPENING.format(title=title))
    return text(opening), text(ctx.say(_AGAIN.format(title=title)))


def _times(ctx: Context, offer: Json) -> str:
    """The part of the mail that numbers the times, on the guest's clock."""
    zone = guests_zone(ctx, offer)
    spans = (meeting_at(offer, start).span(zone) for start in offer["starts"])
    ranges = (spell_range(start.astimezone(zone), end.astimezone(zone)) for start, end in spans)
    lines = [f"{number}. {ctx.say(each)}" for number, each in enumerate(ranges, 1)]
    return ctx.say(_TIMES.format(zone=zone.key, times="\n".join(lines)))


def guests_zone(ctx: Context, offer: Json) -> ZoneInfo:
    """The zone that the mail gives its times in."""
    return ZoneInfo(offer["mail_zone"]) if offer["mail_zone"] else ctx.asker.zone
