"""Questions about a split loop that decide how a team shares it out.

sum += a[row, j] * x[j];    ->    the loop walks along rows, and all points have the term x[j] in common
"""

from __future__ import annotations

from translator.analysis.polynomial import Polynomial
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.fold import constant_value
from translator.ir.nodes import Op
from translator.ir.query import is_remark
from translator.ir.symbols import Variable
from translator.ir.types import INT32
from translator.ir.walk import walk
from translator.tuning import builders
from translator.tuning.model.code import changed_by, used_names
from translator.tuning.model.folds import Fold
from translator.tuning.model.references import MOST_CHANNELS, References
from translator.tuning.model.speculation import speculated, trend
from translator.tuning.model.symbolic import Symbolic


def walks_rows(symbolic: Symbolic, fold: Fold, axis: Variable) -> bool:
    """Whether the loop's elements are neighbours from round to round, and not from point to point along the axis."""
    counter, start = fold.loop.counter, trend(symbolic, fold.loop.start)
    along_rounds = along_points = 0
    for node in walk(builders.block([*fold.parallel, *(ir.Evaluate(place) for _, place in fold.results)])):
        if not isinstance(node, ir.Element) or axis not in symbolic.depends_on(
            builders.block([ir.Evaluate(index) for index in node.indices])
        ):
            continue
        last = trend(symbolic, node.indices[-1])
        if last is not None and counter in last.atoms and symbolic.peek(fold.loop.step) == Polynomial.of(1):
            along_rounds += 0 < abs(last.coefficient(counter).constant or 0) <= MOST_CHANNELS
        if last is not None:
            first = last if start is None else last.substitute(counter, start)
            moves = any(counter in (trend(symbolic, index) or Polynomial({})).atoms for index in node.indices)
            along_points += moves and abs(first.coefficient(axis).constant or 0) == 1
    return along_rounds > along_points


def row_pitches(symbolic: Symbolic, fold: Fold, axis: Variable) -> list[plan.Term]:
    """For the flat arrays that the loop walks along, how far apart neighbouring points' rows start."""
    pitches = []
    for use in References(symbolic, fold.loop.loop.body.statements).all:
        pitch = use.indices[0].coefficient(axis) if use.indices and len(use.indices) == 1 else None
        if pitch and pitch.sign > 0 and not pitch.unknowns and use.stride(fold.loop.counter) in (1, -1):
            pitches.append(pitch.as_term())
    return pitches


def common_terms(symbolic: Symbolic, fold: Fold) -> list[ir.Stmt]:
    """The statements that give a term a value that all points share, so that one row of shared memory serves them."""
    if symbolic.common_rounds(fold.loop) is None:
        return []
    indices = {part.variable for part in fold.indices if isinstance(part, ir.Declare)} | {fold.loop.counter}
    found: list[ir.Stmt] = []
    for statement in fold.parallel:
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Name(_, term), value)) if term in fold.terms and not symbolic.depends_on(
                value
            ):
                if all(name in indices or name in symbolic.parameters for name in used_names(value)):
                    found.append(statement)
    return found


def own_terms(symbolic: Symbolic, fold: Fold) -> list[Variable]:
    common = changed_by(builders.block(common_terms(symbolic, fold)))
    return [term for term in fold.terms if term not in common]


def ranges_follow_on(symbolic: Symbolic, fold: Fold, axis: Variable) -> bool:
    """Whether the loop runs from `starts[point]` to `starts[point + 1]`, and its terms can be speculated."""
    loop = fold.loop
    match [_loaded_end(symbolic, end) for end in (loop.start, loop.bound)]:
        case [ir.Element(_, first, (low,)), ir.Element(_, second, (high,))] if first == second:
            here, next_one = symbolic.peek(low), symbolic.peek(high)
            follows = here is not None and next_one == here + 1 and here.coefficient(axis).constant == 1
            is_plain = (
                loop.counter.type is loop.bound.type is INT32
                and not loop.is_inclusive
                and constant_value(loop.step) == 1
            )
            has_terms = bool(fold.serial) and bool(speculated_terms(symbolic, fold, builders.value(loop.counter), []))
            return follows and is_plain and has_terms and not fold.results
    return False


def _loaded_end(symbolic: Symbolic, end: ir.Expr) -> ir.Expr:
    """What it mostly is, give or take a constant. A joined loop is right for any ranges, so a guess will do."""
    match end:
        case ir.Name(_, variable) if variable in symbolic.definitions:
            return _loaded_end(symbolic, symbolic.definitions[variable])
        case ir.Convert(_, inner) | ir.Select(_, _, inner) | ir.Binary(_, Op.ADD | Op.SUBTRACT, inner, ir.Literal()):
            return _loaded_end(symbolic, inner)
    return end


def speculated_terms(
    symbolic: Symbolic, fold: Fold, counter: ir.Expr, needs: list[plan.Condition]
) -> dict[Variable, ir.Expr] | None:
    """Each term as one harmless expression of the counter. None if the parallel part does anything else."""
    values = {}
    for statement in fold.parallel:
        match statement:
            case ir.Evaluate(ir.Assign(_, ir.Name(_, term), value)) if term in fold.terms:
                if (safe := speculated(symbolic, value, {fold.loop.counter: counter}, needs)) is None:
                    return None
                values[term] = safe
            case ir.Declare(variable) if variable in symbolic.definitions and symbolic.subject.is_pure(statement):
                pass
            case _ if not is_remark(statement):
                return None
    return values
