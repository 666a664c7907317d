"""Makes a real enum of a `class` statement, so that its members act in host constants as they would in a run."""

import enum
from collections.abc import Callable
from typing import Any

from translator.frontend.python.host.calls import NotConstantError
from translator.frontend.python.host.outline import Definition, Scope, split_at, text_at
from translator.frontend.python.host.symbols import Symbol
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.parser import parse_expression
from translator.support.diagnostics import TranslationError

Evaluate = Callable[[Scope, py.Expression], Any]

_KINDS: dict[object, Any] = {
    Symbol(f"enum.{kind.__name__}"): kind for kind in (enum.Enum, enum.IntEnum, enum.StrEnum, enum.Flag, enum.IntFlag)
}
_MIXINS: dict[object, type] = {Symbol(f"builtins.{kind.__name__}"): kind for kind in (int, float, str)}
_HARMLESS = frozenset({"__str__", "__repr__", "__format__", "_missing_"})


def enum_of(body: Scope, evaluate: Evaluate, value_of: Callable[[str], object]) -> type[enum.Enum] | None:
    """None if the class is not an enum. `value_of` gives what the body assigns to a name."""
    ancestry = _ancestry(body, evaluate)
    kinds = [_KINDS[each] for each in ancestry if each in _KINDS]
    if not kinds:
        return None
    mixins = [_MIXINS[each] for each in ancestry if each in _MIXINS]
    own = [each for each in ancestry if isinstance(each, Scope)]
    if len(kinds) > 1 or len(kinds + mixins + own) < len(ancestry):
        raise NotConstantError(f"the enum '{body.name}' has a base that we do not know")
    for name in [name for each in own for name in each.bindings if _is_special(name) and name not in _HARMLESS]:
        raise NotConstantError(f"the enum '{body.name}' has its own {name}, which we would have to run")
    members = {
        name: value_of(name)
        for name, bindings in body.bindings.items()
        if not name.startswith("__") and not _is_special(name) and not isinstance(bindings[0], Definition)
    }
    made: type[enum.Enum] = kinds[0](body.name.rpartition(".")[2], members, type=mixins[0] if mixins else None)
    return made


def _is_special(name: str) -> bool:
    return name.startswith("_") and name.endswith("_")


def _ancestry(body: Scope, evaluate: Evaluate) -> list[object]:
    """The class and all its bases. None stands for a base that we cannot work out."""
    found: list[object] = [body]
    tokens = body.definition.line.tokens if body.definition else []
    inside = [token for token in tokens if token.depth] if text_at(tokens, 2) == "(" else []
    for part in filter(None, split_at(inside, ",", 1)):
        try:
            base = evaluate(body.parent or body, parse_expression(body.source, part))
        except TranslationError:
            base = None
        is_earlier = isinstance(base, Scope) and (base.source is not body.source or _start(base) < _start(body))
        found += _ancestry(base, evaluate) if base and is_earlier else [base if isinstance(base, Symbol) else None]
    return found


def _start(body: Scope) -> int:
    return body.definition.span.start if body.definition else 0
