"""Lowers a `def` or a `lambda` inside device code to a device function that also takes the variables it reads.

def scaled(v): return v * gain
scaled(x)                          ->   scaled(x, gain)

An inner function cannot assign to those variables, so it is enough to read them wherever the function is named.
"""

from dataclasses import dataclass, replace

from translator.frontend.python.host.outline import InlineDefinition
from translator.frontend.python.host.symbols import Jit, SourceFunction
from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.host_values import literal_value
from translator.frontend.python.lowering.values import Static, Tuple, Value
from translator.frontend.python.syntax import nodes as py


@dataclass(frozen=True, slots=True, repr=False)
class Inner:
    """An inner function. A closure is a Tuple of this and the values that the `captured` names have."""

    function: SourceFunction
    captured: tuple[str, ...]

    def __repr__(self) -> str:
        return f"the function {self.function!r}"


def define(frame: Frame, tree: py.Function) -> Static:
    outer = frame.inference
    if tree not in outer.inner_functions:
        if any(each.default and not isinstance(each.default, py.Literal) for each in tree.parameters):
            raise frame.unsupported("a default of an inner function must be a literal", "pass the argument")
        captured = tuple(name for name in py.free_names(tree) if name in outer.local_names)
        parameters = [*tree.parameters, *[py.Parameter(tree.span, name, None, None) for name in captured]]
        definition = InlineDefinition.of(replace(tree, parameters=parameters), outer.scope)
        function = SourceFunction(definition, Jit(is_device=True, is_debug=outer.jit.is_debug))
        outer.inner_functions[tree] = Static(Inner(function, captured))
    return outer.inner_functions[tree]


def close(frame: Frame, value: Value, within: tuple[Inner, ...] = ()) -> Value:
    """Makes a closure of an inner function. Any other value stays as it is."""
    if not (isinstance(value, Static) and isinstance(inner := value.value, Inner)):
        return value
    if inner in within:
        raise frame.unsupported("an inner function cannot call itself", "make it a device function")
    return Tuple((value, *[close(frame, frame.look_up(name), (*within, inner)) for name in inner.captured]))


def is_closure(value: Tuple) -> bool:
    return any(isinstance(first, Static) and isinstance(first.value, Inner) for first in value.items[:1])


def check_not_kept(frame: Frame, value: Value) -> None:
    """Refuses to store a closure, whose variables might change before it is called."""
    match value:
        case Tuple((Static(Inner() as inner), _, *_)):
            message = f"{inner!r} reads '{inner.captured[0]}', so it cannot be kept under another name"
            raise frame.unsupported(message, "call it, or pass it, by its own name")
        case Tuple(items):
            for item in items:
                check_not_kept(frame, item)


def call(
    frame: Frame, inner: Inner, captured: list[Value], positional: list[Value], keywords: dict[str, Value]
) -> Value:
    parameters = frame.compiler.tree(inner.function.definition).parameters
    own = parameters[: len(parameters) - len(captured)]
    is_too_many = len(positional) > len(own) and not any(each.is_variadic for each in own)
    if is_too_many or not keywords.keys().isdisjoint(inner.captured):
        raise frame.wrong_type(f"{inner!r} takes ({', '.join(each.name for each in own)})")
    defaults = {
        each.name: literal_value(frame, each.default)
        for each in own[min([len(positional), *[at for at, each in enumerate(own) if each.is_variadic]]) :]
        if isinstance(each.default, py.Literal)
    }
    given = defaults | keywords | dict(zip(inner.captured, captured, strict=True))
    return frame.compiler.call(frame, inner.function, positional, given)
