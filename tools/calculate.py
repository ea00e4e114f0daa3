"""Exact arithmetic. The expression is parsed and walked, never evaluated as code."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Context as Precision
from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from integrations.failures import BadInput
from integrations.llm.model import Json
from integrations.wording import Text
from tools import Context, Effect, tool

_LONGEST = 2000
_MOST_DIGITS = 1000
_WORKING = Precision(prec=60)
_SHOWN = Precision(prec=28)

_UNREADABLE = Text(
    "I can't read “{text}” as arithmetic. Use numbers, + - * / ** %, brackets and {functions}.",
    "“{text}”을(를) 수식으로 읽지 못했습니다. "
    "숫자, + - * / ** %, 괄호, {functions}만 쓸 수 있습니다.",
)
_COMMA = Text(
    "The comma in “{text}” could mean several things. Write decimals with a point, like 1.5.",
    "“{text}”의 쉼표는 뜻이 분명하지 않습니다. 소수는 1.5처럼 점으로 적어 주세요.",
)
_TOO_LARGE = Text(
    f"That is too large: the limit is {_MOST_DIGITS} digits and {_LONGEST} characters.",
    f"너무 큽니다. 한도는 {_MOST_DIGITS}자리, {_LONGEST}자입니다.",
)
_BY_ZERO = Text("That divides by zero.", "0으로 나눌 수 없습니다.")
_UNDEFINED = Text("That has no value among the real numbers.", "실수 범위에서는 값이 없습니다.")

_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "⁄": "/"})
_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction | int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_CONSTANTS = {
    "pi": Fraction("3.14159265358979323846264338327950288419716939937510582097494"),
    "e": Fraction(_WORKING.exp(1)),
}


@tool(category="math", effect=Effect.READ, public=True)
async def calculate(
    ctx: Context, expression: Annotated[str, "Such as (19.99 + 5) * 3, 7% of 310 or sqrt(2)"]
) -> Json:
    """Work out arithmetic exactly. Use it for every sum, however small."""
    value, exact = evaluate(expression)
    return {"result": value} if exact else {"result": value, "rounded": True}


def evaluate(expression: str) -> tuple[str, bool]:
    """The value as a decimal, and whether it is exact rather than rounded to 28 digits."""
    if len(expression) > _LONGEST:
        raise BadInput(_TOO_LARGE)
    source = _as_python(expression)
    try:
        walk = _Walk(source)
        value = walk.value(ast.parse(source, mode="eval").body)
    except ZeroDivisionError as error:
        raise BadInput(_BY_ZERO) from error
    except ArithmeticError as error:
        raise BadInput(_UNDEFINED) from error
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise _unreadable(expression) from error
    whole = Precision(prec=5 * _MOST_DIGITS)
    digits = whole.divide(value.numerator, value.denominator)
    exact = walk.exact and Fraction(digits) == value
    return f"{digits if exact else _SHOWN.normalize(digits):f}", exact


def _unreadable(expression: str) -> BadInput:
    return BadInput(_UNREADABLE.format(text=expression[:100], functions=", ".join(_FUNCTIONS)))


def _as_python(expression: str) -> str:
    """Rewrite the ways people write arithmetic into Python's."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", expression)
    text = re.sub(r"(\d*)([¼-¾⅐-⅞])", lambda found: f"({found[1] or 0}+{found[2]})", text)
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_SIGNS).lower().split())
    text = re.sub(r"[$€£₩¥]|\s*=\s*\??$", "", text).strip()
    if re.search(r"(?<![\d.])0[xbo]\w", text):  # 0x10 is sixteen to some and zero to others
        raise _unreadable(expression)
    text = re.sub(r"(?<=[\d)])\s*x\s*(?=[\d(])", "*", text)
    # Between a function's arguments a comma parts them; elsewhere it can only group thousands.
    if not re.search(r"\b(min|max|round|pow)\b", text):
        text = re.sub(
            r"(?<![\d.,])\d{1,3}(,\d{3})+(?![\d,])", lambda n: n[0].replace(",", ""), text
        )
        if "," in text:
            raise BadInput(_COMMA.format(text=expression[:100]))
    elif re.search(r"\d,\d{3}(?!\d)", text):
        raise BadInput(_COMMA.format(text=expression[:100]))
    text = re.sub(r"([\d.]+)\s*%\s*of\b", r"\1%*", text)
    text = re.sub(r"([\d.]+)\s*%(?!\s*[\w(.])", r"(\1/100)", text)
    return re.sub(r"(?<![\d.])0+(?=\d)", "", text)


class _Walk:
    def __init__(self, source: str) -> None:
        self._source = source
        self.exact = True

    def value(self, node: ast.expr) -> Fraction:
        value = Fraction(self._value(node))
        _check_size(max(value.numerator.bit_length(), value.denominator.bit_length()) * 0.301)
        return value

    def _value(self, node: ast.expr) -> Fraction | int:
        match node:
            case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
                # From the digits as written: the parser's own float has lost some.
                number = Decimal(ast.get_source_segment(self._source, node) or "")
                _check_size(abs(number.adjusted()))
                return Fraction(number)
            case ast.Name(id=name) if name in _CONSTANTS:
                self.exact = False
                return _CONSTANTS[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return self.value(operand) * (-1 if isinstance(sign, ast.USub) else 1)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return self.power(self.value(left), self.value(right))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in _FUNCTIONS:
                return _FUNCTIONS[name](self, *map(self.value, args))
        raise ValueError("not arithmetic")

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        digits = Fraction(math.log10(max(abs(base.numerator), base.denominator)))
        if exponent.denominator == 1 and abs(exponent) * digits <= _MOST_DIGITS:
            return base**exponent.numerator
        # Compound interest has a modest value but an enormous exact fraction.
        if base:
            magnitude = math.log10(abs(base.numerator)) - math.log10(base.denominator)
            _check_size(abs(exponent * Fraction(magnitude)))
        return self.roughly(_WORKING.power, base, exponent)

    def roughly(self, function: Callable[..., Decimal], *values: Fraction) -> Fraction:
        result = function(*(_WORKING.divide(v.numerator, v.denominator) for v in values))
        if not result.is_finite():
            raise ArithmeticError(result)
        _check_size(abs(result.adjusted()))
        self.exact = self.exact and _SHOWN.plus(result) == result
        return Fraction(result)


def _check_size(digits: float | Fraction) -> None:
    if digits > _MOST_DIGITS:
        raise BadInput(_TOO_LARGE)


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as on an invoice."""
    _check_size(abs(places))
    scale = Fraction(10) ** int(places)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "sqrt": lambda walk, x: walk.roughly(_WORKING.sqrt, x),
    "ln": lambda walk, x: walk.roughly(_WORKING.ln, x),
    "log10": lambda walk, x: walk.roughly(_WORKING.log10, x),
    "exp": lambda walk, x: walk.roughly(_WORKING.exp, x),
    "pow": _Walk.power,
    "abs": lambda _, x: abs(x),
    "round": lambda _, *values: _round(*values),
    "floor": lambda _, x: math.floor(x),
    "ceil": lambda _, x: math.ceil(x),
    "min": lambda _, *values: min(values),
    "max": lambda _, *values: max(values),
}
