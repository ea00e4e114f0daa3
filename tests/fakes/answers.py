"""Awkward Markdown at random. Its words are numbered, so that a lost or repeated one shows."""

import re
from itertools import count

WORD = re.compile(r"[w말]\d+z")
_ODDITIES = (
    *("@everyone", "@here", "<!channel>", "<!here|here>", "<!subteam^S1>", "<@&42>", "<@U1>"),
    *("`", "``", "```", "````", "~~~", "**", "*", "_", "||", "\\", "|", ">", "#", "-", "1."),
    *("2*3*4", "😀", "👨‍👩‍👧", "&", "&lt;", "<b>", "[", "]", "https://example.com/a_b?c=d&e"),
)


def answer(random, length):
    numbers = count()

    def words(most):
        def one():
            word = f"{random.choice('w말')}{next(numbers)}z"
            shapes = (
                f"**{word}**는",
                f"`{word}`",
                f"[{word}](https://example.com)",
                word,
                word,
                word,
            )
            return random.choice(shapes if random.random() < 0.85 else _ODDITIES)

        return " ".join(one() for _ in range(random.randint(1, most)))

    def lines(most, lead=""):
        return "\n".join(lead + words(12) for _ in range(random.randint(1, most)))

    def table():
        rows = [f"| {words(3)} | {words(3)} |" for _ in range(random.randint(2, 80))]
        return "\n".join([rows[0], "|---|--:|", *rows[1:]])

    blocks = (
        lambda: words(40),
        lambda: words(900),
        lambda: lines(40, random.choice(["- ", "1. ", "> ", "  - ", "    ", "#### ", "> - "])),
        lambda: "{0}{1}\n{2}\n{0}".format(
            random.choice(["```", "````", "~~~", "`" * 30]), random.choice(["", "py"]), lines(90)
        ),
        lambda: f"```\n{words(900)}",
        lambda: f"- {words(3)}\n  ```sh\n{lines(5, '  ')}\n  ```",
        lambda: random.choice("x😀가&<`*\n ") * random.randint(1, 4000),
        lambda: "\n\n".join(["---"] * random.randint(1, 400)),
        table,
    )
    text = ""
    while len(text) < length:
        text += random.choice(blocks)() + random.choice(["\n", "\n\n", "\r\n\r\n"])
    return text[:length]
