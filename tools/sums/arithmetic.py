"""Exact arithmetic. The expression is parsed and walked, never evaluated as code."""

import ast
import math
import operator
from collections.abc import Callable
from decimal import Context as Precision
from decimal import Decimal
from fractions import Fraction

from integrations.failures import BadInput
from integrations.wording import Text
from tools.sums.notation import as_python

_MAX_CHARACTERS = 2000
_MAX_DIGITS = 1000
_WORKING = Precision(prec=60)
_SHOWN = Precision(prec=28)

_UNREADABLE = Text(
    "I can't read “{text}” as arithmetic. Use numbers, + - * / ** %, brackets and {functions}.",
    "“{text}”을(를) 수식으로 읽지 못했습니다. "
    "숫자, + - * / ** %, 괄호, {functions}만 쓸 수 있습니다.",
)
_OF_WHAT = Text(
    "I can't tell what the percentage in “{text}” is a part of. Write it as in (80 - 10%) * 3 or "
    "80 - 10% of 50.",
    "“{text}”에서 백분율이 무엇에 대한 것인지 분명하지 않습니다. (80 - 10%) * 3 또는 "
    "80 - 50의 10%처럼 적어 주세요.",
)
_TOO_LARGE = Text(
    f"That is too large: the limit is {_MAX_DIGITS} digits and {_MAX_CHARACTERS} characters.",
    f"너무 큽니다. 한도는 {_MAX_DIGITS}자리, {_MAX_CHARACTERS}자입니다.",
)
_BY_ZERO = Text("That divides by zero.", "0으로 나눌 수 없습니다.")
_UNDEFINED = Text("That has no value among the real numbers.", "실수 범위에서는 값이 없습니다.")

_OPERATORS: dict[type, Callable[[Fraction, Fraction], Fraction | int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.MatMult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_CONSTANTS = {
    "pi": Fraction("3.14159265358979323846264338327950288419716939937510582097494"),
    "e": Fraction(_WORKING.exp(1)),
}


def check_length(expression: str) -> None:
    if len(expression) > _MAX_CHARACTERS:
        raise BadInput(_TOO_LARGE)


def work_out(text: str) -> tuple[str, bool]:
    """The value as a decimal, and whether it is exact rather than rounded to 28 digits."""
    try:
        source = as_python(text)
        walk = _Walk(source, text)
        value = walk.value(ast.parse(source, mode="eval").body)
    except ZeroDivisionError as error:
        raise BadInput(_BY_ZERO) from error
    except ArithmeticError as error:
        raise BadInput(_UNDEFINED) from error
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        functions = ", ".join(_FUNCTIONS)
        raise BadInput(_UNREADABLE.format(text=text[:100], functions=functions)) from error
    whole = Precision(prec=5 * _MAX_DIGITS)
    digits = whole.divide(value.numerator, value.denominator)
    exact = walk.exact and Fraction(digits) == value
    return f"{digits if exact else _SHOWN.normalize(digits):f}", exact


class _Walk:
    def __init__(self, source: str, written: str) -> None:
        self._source = source
        self._written = written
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
            case ast.Call(func=ast.Name(id="percent"), args=[number]):
                return self.value(number) / 100
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return self._sum(node)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.value(left), self.value(right))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]) if name in _FUNCTIONS:
                return _FUNCTIONS[name](self, *map(self.value, args))
        raise ValueError("not arithmetic")

    def _sum(self, node: ast.BinOp) -> Fraction | int:
        """As on a desk calculator, a percentage that is added or taken away is one of the rest."""
        left, right = self.value(node.left), self.value(node.right)
        if _is_rate(node.left):
            unclear = _is_percentage(node.left) and _is_number(node.right) and right != 1
        elif _is_percentage(node.right):
            unclear, right = False, left * right
        else:  # 80 - 10% * 3, unless it is in brackets or is 80 - 10% * 80
            first: ast.expr = node.right
            factor = None
            while isinstance(first, ast.BinOp) and isinstance(first.op, ast.Mult | ast.Div):
                factor, first = first.right, first.left
            bare = "(" not in self._source[node.left.end_col_offset : node.right.col_offset]
            unclear = bool(bare and factor and _is_percentage(first) and self.value(factor) != left)
        if unclear:
            raise BadInput(_OF_WHAT.format(text=self._written[:100]))
        return _OPERATORS[type(node.op)](left, right)

    def power(self, base: Fraction, exponent: Fraction) -> Fraction:
        digits = Fraction(math.log10(max(abs(base.numerator), base.denominator)))
        if exponent.denominator == 1 and abs(exponent) * digits <= _MAX_DIGITS:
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


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant)


def _is_percentage(node: ast.expr) -> bool:
    match node:
        case ast.Call(func=ast.Name(id="percent")):
            return True
        case ast.UnaryOp(operand=operand):
            return _is_percentage(operand)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return _is_percentage(left) and _is_percentage(right)
    return False


def _is_rate(node: ast.expr) -> bool:
    """Whether percentages simply add up with it, as in 1 + 5% + 3% or 6% / 12 + 1%."""
    match node:
        case ast.Constant(value=1):
            return True
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right):
            return (
                _is_rate(left) and _is_rate(right) and not (_is_number(left) and _is_number(right))
            )
        case ast.BinOp(left=left, op=ast.Div()):
            return _is_percentage(left)
    return _is_percentage(node)


def _check_size(digits: float | Fraction) -> None:
    if digits > _MAX_DIGITS:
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
