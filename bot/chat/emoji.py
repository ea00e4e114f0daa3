"""Emoji codes, such as :cake:, as the characters that they stand for."""

import re

_CODE = re.compile(
    r"(?<![A-Za-z0-9/]):([a-z+-][\w+-]*|100):(?::skin-tone-\d:)?(?![A-Za-z0-9])", re.A
)


def with_emoji(text: str) -> str:
    """Replace the standard emoji codes. A workspace's own stay as they are."""

    def character(code: re.Match[str]) -> str:
        from emoji import emojize

        return emojize(f":{code[1]}:", language="alias")

    return _CODE.sub(character, text)
