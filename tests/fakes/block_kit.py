"""Block Kit's documented limits, and what a reader would see of a message."""

import json
import re

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

_KNOWN = {"rich_text", "section", "header", "actions", "context", "divider", "input"}
_BROADCAST = re.compile(r"<!(channel|here|everyone|subteam)|\"type\": \"(broadcast|usergroup)\"")


def fault_in(blocks, most=50):
    if len(blocks) > most:
        return "too many blocks"
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    if len(ids) != len(set(ids)):
        return "a repeated block_id"
    for block in blocks:
        if block["type"] not in _KNOWN:
            return f"an unknown block: {block['type']}"
        if len(words(block).encode("utf-16-le")) // 2 > 3000:
            return "more than 3,000 characters in a block"
        actions = [each["action_id"] for each in walk(block) if "action_id" in each]
        if len(actions) != len(set(actions)):
            return "a repeated action_id"
        for element in walk(block):
            if "" in (element.get("text"), element.get("value")) or element.get("elements") == []:
                return "an empty element"
            if element.get("type") == "rich_text_list" and any(
                item["type"] != "rich_text_section" for item in element["elements"]
            ):
                return "a list item that is no section"
            if len(element.get("initial_value", "")) > 3000:
                return "more than 3,000 characters in an input"
    try:
        [block.to_dict() for block in Block.parse_all(blocks)]
    except SlackObjectFormationError as error:
        return str(error)
    return None


def pings_everyone(message):
    return bool(_BROADCAST.search(json.dumps(message)))


def walk(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node:
        if isinstance(child, dict | list):
            yield from walk(child)


def words(node):
    if node["type"] in ("actions", "input", "divider"):
        return ""
    if node["type"] == "user":
        return f"<@{node['user_id']}>"
    if "elements" in node:
        joint = "\n" if node["type"] in ("rich_text", "rich_text_list") else ""
        return joint.join(map(words, node["elements"]))
    text = node.get("text") or node["url"]
    return text["text"] if isinstance(text, dict) else text


def buttons(blocks):
    return [element for element in walk(blocks) if element.get("type") == "button"]
