"""Rewrites a loop over `literal_unroll`, so that each item has a copy of the body, with types of its own.

for x in literal_unroll(t): f(x)    ->    for index in range(2):
                                              if index == 0: x = items[0]; f(x)
                                              else: x = items[1]; f(x)
"""

from itertools import count

from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Fleeting, Plain, Tuple
from translator.frontend.python.syntax import nodes as py
from translator.ir import build
from translator.ir.types import INT64


def unrolled(frame: Frame, loop: py.For, items: Tuple) -> tuple[py.For, Fleeting]:
    """Returns the new loop, and what it goes over. Every pass over a function gets the same nodes."""
    inference, key = frame.inference, (loop, len(items.items))
    if key not in inference.unrolled:
        held, index = [py.Name(loop.span, _new_name(frame, stem)) for stem in ("items", "index")]
        body: py.Block = []
        for position in reversed(range(len(items.items))):
            number = py.Literal(loop.span, position)
            first = py.Assign(loop.span, [loop.target], py.Subscript(loop.span, held, number))
            own = py.copy_of([first, *loop.body])
            body = [py.If(loop.span, py.Comparison(loop.span, [index, number], ["=="]), own, body)] if body else own
        inference.unrolled[key] = held.name, py.For(loop.span, index, loop.iterable, body, loop.otherwise)
    name, rewritten = inference.unrolled[key]
    frame.bind(name, items)
    bounds = [Plain(build.literal(bound, INT64)) for bound in (0, len(items.items), 1)]
    return rewritten, Fleeting("range", tuple(bounds))


def _new_name(frame: Frame, stem: str) -> str:
    """A local name that hides nothing which the function reads."""
    inference = frame.inference
    names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
    name = next(name for name in names if name not in inference.local_names | inference.free_names)
    inference.local_names |= {name}
    return name
