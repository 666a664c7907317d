"""Where paths meet, each name gets the type that holds all that it may be, and each path a copy into it."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from translator.frontend.python import types
from translator.frontend.python.lowering.conversions import convert
from translator.frontend.python.lowering.frame import Frame, Path, Unusable, read
from translator.frontend.python.lowering.values import Value
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.types import type_name
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import Type


def leave(frame: Frame) -> list[Path]:
    """Marks the end of the present path, if control can get here."""
    if not frame.is_reachable:
        return []
    edge = ir.Target("edge")
    frame.statements.append(ir.Label(edge))
    return [Path(dict(frame.names), frame.edges.setdefault(edge, []))]


def join(frame: Frame, paths: Sequence[Path], renewed: Collection[str] = ()) -> None:
    """`renewed` names get variables of their own even if every path agrees on them."""
    frame.is_reachable = bool(paths)
    if not paths:
        return
    frame.names = dict(paths[0].names)
    differing = {name for path in paths[1:] for name, _ in path.names.items() ^ paths[0].names.items()}
    for name in sorted(differing.union(renewed)):
        held = [path.names.get(name) for path in paths]
        type = _unified(frame, None, held)
        if isinstance(type, Type):
            variables = frame.variables_for(name, type)
            _copy(frame, paths, name, type, variables)
            frame.names[name] = read(type, variables)
        elif type or any(held):
            frame.names[name] = type or Unusable()


class LoopHead:
    """The join at the top of a loop. What comes round again is known only from the pass before."""

    def __init__(self, frame: Frame, loop: py.Node, assigned: Sequence[str]) -> None:
        self._frame, self._loop = frame, loop
        self._joined: dict[str, tuple[Type | Unusable | None, list[Variable]]] = {}
        entry = leave(frame)
        for name in assigned:
            type = _unified(frame, frame.inference.loop_heads.get((loop, name)), [frame.names.get(name)])
            variables = frame.variables_for(name, type) if isinstance(type, Type) else []
            self._joined[name] = type, variables
            if isinstance(type, Type):
                _copy(frame, entry, name, type, variables)
                frame.names[name] = read(type, variables)
            elif type:
                frame.names[name] = type

    def close(self, paths: Sequence[Path]) -> None:
        frame = self._frame
        for name, (type, variables) in self._joined.items():
            held = [path.names.get(name) for path in paths]
            grown = _unified(frame, type, held)
            if grown and grown != type:
                frame.inference.loop_heads[self._loop, name] = grown
                frame.needs_another_pass = True
            elif isinstance(type, Type):
                _copy(frame, paths, name, type, variables)
            elif not type and any(held):
                frame.inference.failed_in_loops.add(name)


def _unified(
    frame: Frame, type: Type | Unusable | None, held: Sequence[Value | Unusable | None]
) -> Type | Unusable | None:
    """A name that is not assigned on a path, or whose assignment failed, says nothing about the type."""
    for value in held:
        if isinstance(type, Unusable):
            break
        if isinstance(value, Unusable):
            type = value if value.reason else type
        elif value and type:
            clash = f"is {type_name(type)} on one path and {type_name(value.type)} on another"
            type = types.unify(type, value.type, frame.precision) or Unusable(clash)
        elif value:
            type = value.type
    return type


def _copy(frame: Frame, paths: Sequence[Path], name: str, type: Type, variables: list[Variable]) -> None:
    for path in paths:
        value = path.names.get(name)
        # Numba leaves a name that was never assigned with whatever was there; we make that zero.
        leaves = (
            convert(frame, value, type).leaves()
            if isinstance(value, Value)
            else [build.zero(v.type) for v in variables]
        )
        path.copies.extend(zip(variables, leaves, strict=True))
