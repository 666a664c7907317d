"""Works out a comprehension in a host constant, such as a table of cosines."""

from collections.abc import Callable
from typing import Any

from translator.frontend.python.host import calls
from translator.frontend.python.syntax import nodes as py


def unpacked(target: py.Expression, value: Any) -> dict[str, Any]:
    """Returns the value that each name gets when `value` is assigned to `target`."""
    if not isinstance(target, py.Tuple):
        return {target.name: value} if isinstance(target, py.Name) else {}
    if len(items := _items(value)) != len(target.items):
        raise calls.NotConstantError("the value does not unpack into these names")
    return {name: part for pair in zip(target.items, items, strict=True) for name, part in unpacked(*pair).items()}


def comprehend(node: py.Comprehension, names: dict[str, Any], evaluate: Callable[[py.Expression], Any]) -> list[Any]:
    """Evaluates a comprehension. The loop variables are put in `names`, where `evaluate` looks first."""
    outer, rounds = dict(names), [dict(names)]

    def evaluate_in(own: dict[str, Any], part: py.Expression) -> Any:
        names.clear()
        names.update(own)
        return evaluate(part)

    try:
        for clause in node.clauses:
            inner: list[dict[str, Any]] = []
            for own in rounds:
                inner += [own | unpacked(clause.target, item) for item in _items(evaluate_in(own, clause.iterable))]
                calls.check_size(len(inner))
            rounds = [own for own in inner if not clause.condition or evaluate_in(own, clause.condition)]
        values, size = [], 0
        for own in rounds:
            values.append(value := evaluate_in(own, node.item))
            calls.check_size(size := size + (len(value) if isinstance(value, tuple | list) else 1))
        return values
    finally:
        names.clear()
        names.update(outer)


def _items(value: Any) -> list[Any]:
    if not (isinstance(value, tuple | list | range | str) or calls.is_table(value)):
        raise calls.NotConstantError("the value is not a sequence that we know")
    return list(value)
