"""Lowers the `switch` statement to an IR Switch if all its labels are integer constants, or else to a chain of ifs.

switch (x) { case < 0: A(); break; default: B(); break; }    becomes    if (x < 0) A(); else B();
"""

from dataclasses import dataclass, field, replace

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check import expressions, flow, operators, patterns, statements
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.steps import Steps
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir import nodes as ir
from translator.ir.query import last_real
from translator.ir.walk import walk
from translator.support.codes.csharp import CSharpCode


@dataclass(eq=False, slots=True)
class SwitchJumps:
    """Where `goto case` and `break` lead. A chain of ifs has an `end`, and no `sections`."""

    type: cs.CsType
    sections: dict[object, int] = field(default_factory=dict)
    """The number of the section that each label's value selects. The key of `default` is None."""
    entries: dict[int, ir.Target] = field(default_factory=dict)
    end: ir.Target | None = None


def switch(context: Context, node: syntax.Switch) -> list[ir.Stmt]:
    value = expressions.value(context, node.value)
    labels = [label for section in node.sections for label in section.labels]
    is_plain = all(
        label.guard is None and (label.pattern is None or getattr(label.pattern, "op", "") == "==") for label in labels
    )
    is_table = is_plain and (cs.is_integral(value.type) or cs.is_enum(value.type))
    jumps = SwitchJumps(value.type, end=None if is_table else ir.Target("switchEnd"))
    context.jumps.append(jumps)
    try:
        with context.nested_scope():
            return [_table(context, node, value, jumps)] if is_table else _chain(context, node, value, jumps)
    finally:
        context.jumps.pop()


def _table(context: Context, node: syntax.Switch, value: Value, jumps: SwitchJumps) -> ir.Switch:
    constants: list[list[ir.Expr]] = []
    for number, section in enumerate(node.sections):
        constants.append([])
        for label in section.labels:
            key = None
            if isinstance(label.pattern, syntax.ComparisonPattern):
                constant = patterns.constant_of(context, label.pattern.value, value.type)
                constants[-1].append(constant.expr)
                key = constant.constant
            if key in jumps.sections:
                message = f"the switch already has {quoted(label.span)}"
                raise CSharpCode.DUPLICATE.refusal(label.span, message, "remove one")
            jumps.sections[key] = number
    statements.announce(context, [item for section in node.sections for item in section.statements])
    bodies = [statements.statement_list(context, section.statements) for section in node.sections]
    for number, target in jumps.entries.items():
        bodies[number].insert(0, ir.Label(target))
    default = jumps.sections.get(None)
    cases = [
        ir.Case(tuple(constants[number]), number == default, tuple(bodies[number]), span=section.labels[-1].span)
        for number, section in enumerate(node.sections)
    ]
    return ir.Switch(value.expr, tuple(cases), span=node.span)


def _chain(context: Context, node: syntax.Switch, value: Value, jumps: SwitchJumps) -> list[ir.Stmt]:
    assert jumps.end
    steps = Steps()
    has_guards = any(label.guard for section in node.sections for label in section.labels)
    subject = patterns.subject_of(steps, value, has_guards=has_guards)
    subject.may_be_copied = True  # A debug build copies it, and a release build does not.
    for pattern in filter(None, [label.pattern for section in node.sections for label in section.labels]):
        patterns.require_not_discard(pattern)
        patterns.require_certain_variables(pattern)
    branches: list[tuple[ir.Expr, ir.Block]] = []
    rest: ir.Block | None = None
    for section in node.sections:
        with context.nested_scope():
            tests = [
                patterns.test(context, subject, item.pattern, item.guard) for item in section.labels if item.pattern
            ]
            body = statements.block(context, syntax.Block(section.span, section.statements))
        if flow.can_complete(body):
            context.diagnostics.append(flow.fall_through(section.labels[-1].span))
        body = _without_last_jump(body, jumps.end)
        if len(tests) < len(section.labels):
            if tests:
                message = "in a switch with patterns, `default` cannot share its statements with a `case`"
                raise CSharpCode.UNSUPPORTED.refusal(section.labels[0].span, message, "give each its own section")
            if rest:
                raise CSharpCode.DUPLICATE.refusal(
                    section.labels[0].span, "the switch already has `default`", "remove one"
                )
            rest = body
            continue
        for other in tests[1:]:
            tests[0] = operators.binary(context, "||", tests[0], other, section.span)
        branches.append((tests[0].expr, body))
    for condition, body in reversed(branches):
        rest = ir.Block((ir.If(condition, body, rest, span=condition.span),))
    chain = [*steps.statements, *((rest.statements if branches else (rest,)) if rest else ())]
    is_left_early = any(isinstance(part, ir.Goto) and part.target is jumps.end for item in chain for part in walk(item))
    return [*chain, ir.Label(jumps.end)] if is_left_early else chain


def _without_last_jump(body: ir.Block, end: ir.Target) -> ir.Block:
    kept = list(body.statements)
    last = last_real(kept)
    if last >= 0 and kept[last] == ir.Goto(end):
        del kept[last]
    return replace(body, statements=tuple(kept))


def leave(context: Context, node: syntax.Break | syntax.GotoCase) -> ir.Stmt:
    span = node.span
    if isinstance(node, syntax.Break):
        if not context.jumps:
            message = "`break` is not inside a loop or a switch"
            raise CSharpCode.BAD_JUMP.refusal(span, message, "use `return` to end the thread")
        innermost = context.jumps[-1]
        return ir.Goto(innermost.end, span=span) if innermost and innermost.end else ir.Break(span=span)
    jumps = next(filter(None, reversed(context.jumps)), None)
    if jumps and jumps.end:
        message = f"{quoted(span)} is supported only in a switch whose labels are all integer constants"
        raise CSharpCode.UNSUPPORTED.refusal(span, message, "use `if`, or move the shared statements into a method")
    key = patterns.constant_of(context, node.value, jumps.type).constant if node.value and jumps else None
    if jumps is None or key not in jumps.sections:
        help = "it needs a switch around it that has this label"
        raise CSharpCode.BAD_JUMP.refusal(span, f"{quoted(span)} has no case to go to", help)
    name = "caseDefault" if key is None else f"case{key}".replace("-", "Minus")
    return ir.Goto(jumps.entries.setdefault(jumps.sections[key], ir.Target(name)), span=span)
