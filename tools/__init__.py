"""What the model may call. A new tool needs only the names exported here."""

from integrations.failures import BadInput, Failure, Unconfirmed
from integrations.wording import Text
from tools.context import Context
from tools.registry import Effect, tool

__all__ = ["BadInput", "Context", "Effect", "Failure", "Text", "Unconfirmed", "tool"]
