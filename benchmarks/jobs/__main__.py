"""Prints the table of jobs. Usage: python -m benchmarks.jobs"""

import asyncio

from benchmarks.jobs.counting import MAX_SCHEMA_CHARACTERS, play, schema_characters
from benchmarks.jobs.scripts import JOBS


def _verdict(met: bool) -> str:
    return "met" if met else "**missed**"


async def main() -> None:
    print("| Job | Request | Model calls | Clicks | Largest prompt | All prompts | Targets |")
    print("|---|---|---|---|---|---|---|")
    needing_more = []
    for job in JOBS:
        cost = await play(job)
        print(
            f"| {job.name} | {job.request} | {cost.model_calls} | {cost.clicks} "
            f"| {cost.largest_prompt:,} | {cost.all_prompts:,} "
            f"| {_verdict(cost.meets_targets(job))} |"
        )
        if cost.needed_more_tools:
            needing_more.append(job.name)
    default, linked = [await schema_characters(linked=each) for each in (False, True)]
    print(f"\nSchemas by default: {default:,}, {_verdict(default < MAX_SCHEMA_CHARACTERS)}")
    print(f"Schemas with Google linked and a sheet attached: {linked:,}")
    print(f"Jobs that need more_tools: {', '.join(needing_more) or 'none'}")


if __name__ == "__main__":
    asyncio.run(main())
