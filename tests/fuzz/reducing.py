"""Cuts a failing program down to little more than what makes it fail."""

import random
from dataclasses import replace

from tests.fuzz import comparing, primitives
from tests.fuzz.fragments import PRIMARY, Code, at_least

_BATCH = 16


def reduced(program, still_fail):
    """`still_fail` takes a list of programs, so that it can build them together, and gives a bool for each."""
    tried = set()
    while edits := [edit for edit in _edits(program.code) if _key(edit) not in tried][:_BATCH]:
        verdicts = still_fail([_edited(program, [edit]) for edit in edits])
        tried.update(_key(edit) for edit, fails in zip(edits, verdicts, strict=True) if not fails)
        if good := [edit for edit, fails in zip(edits, verdicts, strict=True) if fails]:
            together = [_edited(program, good[:count]) for count in range(1, len(good) + 1)]
            verdicts = [True, *still_fail(together[1:])]
            program = [candidate for candidate, fails in zip(together, verdicts, strict=True) if fails][-1]
    return program


def reduced_failure(program, failure):
    # The interpreter is there to turn down a cut that makes the program run for ever or out of bounds.
    ways = [way for way in comparing.WAYS if way in (failure.baseline, failure.way, "reference")]

    def still_fail(programs):
        outcomes = comparing.run(programs, [] if failure.way == comparing.TRANSLATION else ways)
        return [bool(found := comparing.first_failure(each)) and found.kind == failure.kind for each in outcomes]

    return reduced(program, still_fail)


def _edited(program, edits):
    return replace(program, code=program.code.replaced(dict(reversed(edits))))


def _key(edit):
    return str(edit[0]), str(edit[1])


def _edits(code):
    """Pairs of a part and something shorter to put in its place, the largest saving first."""
    edits = []
    for part in code.descendants():
        if part.type == "statement":
            edits.append((part, Code([])))
        elif part.type in primitives.DTYPES:
            edits.append((part, primitives.literal(random, part.type, True if part.type == "bool" else 1)))
        edits += [(part, at_least(PRIMARY, inner)) for inner in _nearest(part, part.type)] if part.type else []
    savings = {edit: len(str(edit[0])) - len(str(edit[1])) for edit in edits}
    return sorted([edit for edit in edits if savings[edit] > 0], key=savings.get, reverse=True)


def _nearest(code, type):
    for part in code.parts:
        if isinstance(part, Code):
            yield from [part] if part.type == type else _nearest(part, type)
