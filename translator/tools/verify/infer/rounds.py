"""Finds the loops that the inputs so far have hardly repeated, and proposes inputs that repeat them more.

A missing barrier at the end of a loop, for one, does no harm until the second round.
"""

from collections.abc import Iterator
from dataclasses import replace

from translator.analysis.indices import registers_read
from translator.interpreter.state import Trace
from translator.ir import nodes as ir
from translator.ir.device import Dim3
from translator.ir.source import Span
from translator.ir.symbols import Variable
from translator.ir.walk import walk
from translator.tools.verify.infer.dependence import Kind, Origin
from translator.tools.verify.infer.guess import Given, Guess, Layout
from translator.tools.verify.infer.hints import Hints, Size

SEVERAL = 3
"""A first round, a whole one that follows another, and a last one."""

_MOST_GROWTHS = 7
_LARGEST_SHIFT = 12


def loops(hints: Hints) -> list[Span]:
    found = [node.span for node in hints.dependence.nodes if isinstance(node, ir.While | ir.DoWhile | ir.For)]
    return [span for span in dict.fromkeys(found) if span.source.text and not span.source.is_library]


def most_rounds(loop: Span, traces: list[Trace]) -> int | None:
    """None if no run came to the loop."""
    return max((trace.rounds[loop] for trace in traces if loop in trace.rounds), default=None)


def limiting_inputs(hints: Hints, given: Given, loop: Span) -> list[Origin]:
    """The integers and lengths that go into a loop's limit, and that inference is free to choose."""
    tests = [test for each in hints.dependence.operands_at(loop) for test in hints.guards.integer_tests(each)]
    origins = hints.dependence.origins(tests)
    inputs = [each for each in origins if each.kind in (Kind.SCALAR, Kind.EXTENT) and hints.is_integer(each)]
    return sorted((each for each in inputs if not given.holds(each.path)), key=str)


def longer_guesses(hints: Hints, inputs: list[Origin], guess: Guess, layout: Layout) -> Iterator[Guess]:
    """Makes the inputs about three times as large each time. They stay odd, so that the last round is ragged."""
    values = {origin: layout.input(origin) for origin in inputs}
    for _ in range(_MOST_GROWTHS):
        for origin, value in values.items():
            values[origin] = min(value + 2, _LARGEST_SHIFT) if origin in hints.shift_counts else 3 * value + 2 | 1
            guess = with_input(hints, guess, origin, values[origin])
        yield guess


def with_input(hints: Hints, guess: Guess, origin: Origin, value: int) -> Guess:
    if origin in hints.sizes:
        return replace(guess, sizes={**guess.sizes, hints.sizes[origin]: value})
    if origin.kind is Kind.EXTENT:
        return replace(guess, extents={**guess.extents, origin: value})
    largest = getattr(hints.dependence.inputs[origin.path], "maximum", value)
    return replace(guess, scalars={**guess.scalars, origin.path: min(value, largest)})


def one_past_a_block(hints: Hints, layout: Layout) -> dict[Size, int]:
    """For each size that limits the threads of the grid along an axis, the value that just reaches its last block."""
    sizes = {}
    for size in dict.fromkeys(hints.sizes.values()):
        for axis in range(3) if size.is_limit and size.factors == 1 and not layout.is_given(size) else ():
            position = frozenset(Origin(kind, axis=axis) for kind in (Kind.THREAD, Kind.BLOCK))
            if position in size.positions and layout.grid[axis] > 1:
                sizes[size] = layout.threads(position) - layout.block[axis] + 1
    return sizes


def narrower_block(hints: Hints, loop: Span, layout: Layout) -> Dim3 | None:
    """For a loop in which a block's threads share out a fixed count, a block that needs several rounds for it."""
    tests = hints.dependence.operands_at(loop)
    steps = [
        hints.dependence.definitions.of(each) for each in hints.guards.counters(tests) if isinstance(each, Variable)
    ]
    registers = registers_read(part for values in steps for value in values for part in walk(value))
    x, y, z = layout.block
    return (x * 3 // 8, y, z) if x >= 8 and (ir.Register.BLOCK_SIZE, 0) in registers else None
