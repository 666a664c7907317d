"""Merges variables at a *join*, where paths meet after an `if` or at the top of a loop.

    if c: x = 1            if (c) { x1 = 1; x3 = (double)x1; }
    else: x = 0.5     ->   else { x2 = 0.5; x3 = x2; }

Like a phi node in SSA form, each name gets a new variable whose type holds its value on every path, and each path
gets a copy into it. `variables.py` later removes most of the copies.
"""

from collections.abc import Collection, Sequence

from translator.frontend.python import types
from translator.frontend.python.lowering.conversions import convert
from translator.frontend.python.lowering.frame import Frame, Path, Unusable, read
from translator.frontend.python.lowering.values import Value
from translator.frontend.python.syntax import nodes as py
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Variable
from translator.ir.types import Type


def leave(frame: Frame) -> list[Path]:
    """Marks the end of the present path, if control can get here."""
    if not frame.is_reachable:
        return []
    if frame.is_dead:
        return [Path(dict(frame.names), [], is_dead=True)]
    edge = ir.Target("edge")
    frame.statements.append(ir.Label(edge))
    return [Path(dict(frame.names), frame.edges.setdefault(edge, []), is_dead=False)]


def join(frame: Frame, paths: Sequence[Path], renewed: Collection[str] = ()) -> None:
    """Continues after the paths meet. Names in `renewed` get new variables even if every path agrees on them."""
    frame.is_reachable = bool(paths)
    if not paths:
        return
    frame.is_dead = all(path.is_dead for path in paths)
    frame.names = dict(paths[0].names)
    differing = {name for path in paths[1:] for name, _ in path.names.items() ^ paths[0].names.items()}
    for name in sorted(differing.union(renewed)):
        held = [path.names.get(name) for path in paths]
        type = _unified(frame, name, None, held)
        if isinstance(type, Type):
            variables = frame.variables_for(name, type)
            _copy(frame, paths, name, type, variables)
            frame.names[name] = read(type, variables)
        elif type or any(held):
            frame.names[name] = type or Unusable()


class LoopHead:
    """The join at the top of a loop. The types that arrive from the end of the body come from the previous pass."""

    def __init__(self, frame: Frame, loop: py.Node, assigned: Sequence[str]) -> None:
        self._frame, self._loop = frame, loop
        self._joined: dict[str, tuple[Type | Unusable | None, list[Variable]]] = {}
        entry = leave(frame)
        for name in assigned:
            type = _unified(frame, name, frame.inference.loop_heads.get((loop, name)), [frame.names.get(name)])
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
            grown = _unified(frame, name, type, held)
            if grown and grown != type:
                frame.inference.loop_heads[self._loop, name] = grown
                frame.needs_another_pass = True
            elif isinstance(type, Type):
                _copy(frame, paths, name, type, variables)
            elif not type and any(held):
                frame.inference.failed_in_loops.add(name)


def _unified(
    frame: Frame, name: str, type: Type | Unusable | None, held: Sequence[Value | Unusable | None]
) -> Type | Unusable | None:
    """Unifies `type` with the values' types, ignoring paths where the name is unassigned or was refused."""
    for value in held:
        if isinstance(type, Unusable):
            break
        if isinstance(value, Unusable):
            type = value if value.reason else type
        elif value and type:
            clash = f"is {types.type_name(type)} on one path and {types.type_name(value.type)} on another"
            type = frame.unify(type, value.type, name, frame.span.line) or Unusable(clash)
        elif value:
            type = value.type
    return type


def _copy(frame: Frame, paths: Sequence[Path], name: str, type: Type, variables: list[Variable]) -> None:
    for path in paths:
        value = path.names.get(name)
        # Numba leaves a name that was never assigned with whatever was there; we make that zero.
        if isinstance(value, Value):
            leaves = convert(frame, value, type).leaves()
        else:
            leaves = [build.zero(variable.type) for variable in variables]
        path.copies.extend(zip(variables, leaves, strict=True))
