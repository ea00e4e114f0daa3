"""Checks that the people, groups and channels in `nodbot.toml` exist on their platform."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from bot.chat.platform import Platform
from bot.config.policy_rules import Role
from bot.config.settings import Settings
from bot.config.toml_file import Config
from bot.diagnostics.checks import CheckResult
from integrations.failures import BadInput

MAX_LOOKED_UP = 80  # Slack describes a hundred people a minute


def channels_named(config: Config, platform: str) -> dict[str, str]:
    """Give the key that names each of the platform's channels, by the channel's id."""
    keys = dict.fromkeys(config.channels, "[channels]")
    keys |= dict.fromkeys(config.policy.channels or (), "policy.channels")
    return {channel: keys[channel] for channel in _on(platform, keys)}


async def examine(
    settings: Settings, log_in: Callable[[Settings], AbstractAsyncContextManager[Platform]]
) -> AsyncIterator[CheckResult]:
    """Look up each role's people and groups, and see that the policy's lists name enough people."""
    if not settings.config.roles:
        return
    async with AsyncExitStack() as stack:
        try:
            platform = await stack.enter_async_context(log_in(settings))
        except BadInput:  # the platform's own checks have said why
            return
        async for result in _roles(settings.config, platform):
            yield result


async def _roles(config: Config, platform: Platform) -> AsyncIterator[CheckResult]:
    service = platform.name.title()
    everyone = _people(platform.name, config.roles.values())
    if len(everyone) > MAX_LOOKED_UP:
        yield CheckResult.warning(
            f"Only the first {MAX_LOOKED_UP} of the roles' {len(everyone)} people are looked up."
        )
    unknown = {who for who in everyone[:MAX_LOOKED_UP] if not (await platform.profile(who)).member}
    groups = await platform.channels.groups()
    faults = []
    for name, role in config.roles.items():
        faults += [
            f"roles.{name}.people in nodbot.toml names {who.partition(':')[2]}, who is no full "
            f"member on {service}. Copy the id from their profile, or take it out."
            for who in _people(platform.name, [role])
            if who in unknown
        ]
        faults += [
            f"roles.{name}.groups in nodbot.toml names {group}, which {service} doesn't list. "
            "Correct the id, or take it out."
            for group in _on(platform.name, role.groups)
            if group not in groups
        ]
    for fault in faults:
        yield CheckResult(False, fault)
    if not faults:
        yield CheckResult(True, f"The roles' people and groups on {service} all exist.")
    for key, names, needed in _lists(config):
        roles = [config.roles[name] for name in names]
        own_groups = _on(platform.name, (group for role in roles for group in role.groups))
        in_groups = await platform.members_of(own_groups) if own_groups else []
        if in_groups is None:
            continue
        if (count := len({*_people(platform.name, roles), *in_groups} - unknown)) < needed:
            yield CheckResult.warning(
                f"{key} in nodbot.toml needs {needed} or more people on {service}, and has "
                f"{count}. Add some to {' or '.join(f'roles.{name}' for name in names)}."
            )


def _lists(config: Config) -> list[tuple[str, Sequence[str], int]]:
    """Give each list of roles with its key, and with how many people it must hold."""
    policy = config.policy
    lists = [("policy.users", policy.users or [], 1), ("policy.admins", policy.admins, 1)]
    lists += [
        (f"policy.rules.{number}.approvers", rule.approvers, rule.approvals)
        for number, rule in enumerate(policy.rules)
    ]
    return [(key, names, needed) for key, names, needed in lists if names]


def _people(platform: str, roles: Iterable[Role]) -> list[str]:
    ids = _on(platform, (who for role in roles for who in role.people))
    return list(dict.fromkeys(f"{platform}:{who.removeprefix(f'{platform}:')}" for who in ids))


def _on(platform: str, ids: Iterable[str]) -> list[str]:
    """Keep one platform's ids. Without a prefix, a number is Discord's and all else Slack's."""

    def platform_of(each: str) -> str:
        return each.rpartition(":")[0] or ("discord" if each.isdecimal() else "slack")

    return [each for each in ids if platform_of(each) == platform]
