"""The host function that launches each kernel, following its launch plan."""

from __future__ import annotations

from typing import NamedTuple

from translator.cuda.context import Context
from translator.cuda.lines import INDENT, listed, wrapped
from translator.cuda.namer import launcher_name
from translator.cuda.printed import Level, Printed, infix
from translator.cuda.scopes import Mentions, Scopes
from translator.cuda.statements import StatementPrinter
from translator.ir import plan
from translator.ir.plan import Term, TermOp
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, INT32, INT64, UINT32, Scalar

_TERM_HELPERS = {TermOp.DIVIDE_UP: "divide_up", TermOp.MINIMUM: "smaller", TermOp.MAXIMUM: "larger"}


class Branch(NamedTuple):
    """`test` is empty for the launch that is made when no other applies."""

    test: str
    launch: str


class Launcher(NamedTuple):
    signature: str
    branches: list[Branch]


class LauncherPrinter(StatementPrinter):
    """Adds the host helpers that it calls to `used`."""

    def __init__(self, context: Context, kernel: Function, used: set[str]) -> None:
        super().__init__(context)
        self._kernel = kernel
        self._used = used
        self._lowered = context.module.symbols.function(kernel)
        self.scopes = Scopes(Mentions(Function("", self._lowered.parameters)), self.names)
        own = [Variable(name, INT32, is_temporary=True) for name in ("grid", "block", "stream")]
        self._grid, self._block, self._stream = [self.scopes.declare(variable) for variable in own]

    def launcher(self) -> Launcher:
        symbols = self.context.module.symbols
        groups = [symbols.parameter(parameter) for parameter in self._kernel.parameters]
        parameters = [f"dim3 {self._grid}", f"dim3 {self._block}", f"cudaStream_t {self._stream}"]
        parameters += [", ".join([self.declarator(part) for part in group]) for group in groups]
        signature = f'extern "C" cudaError_t {launcher_name(self.names.own(self._lowered))}({listed(parameters)})'
        branches: list[Branch] = []
        for variant in [*self.context.module.source.variants.get(self._kernel, ()), plan.Variant(self._kernel, ())]:
            keyword = "else " if branches else ""
            if not variant.conditions:
                branches.append(self._branch(keyword.strip(), variant))
                break
            test = self._condition(variant.conditions[0])
            for condition in variant.conditions[1:]:
                test = infix(test, "&&", self._condition(condition), BOOL)
            branches.append(self._branch(f"{keyword}if ({test.text})", variant))
        return Launcher("\n".join(wrapped(signature)), branches)

    def _branch(self, test: str, variant: plan.Variant) -> Branch:
        symbols = self.context.module.symbols
        name = self.names.own(symbols.function(variant.function))
        arguments = [
            ", ".join(self._argument(index, symbols.parameter(theirs)[0]))
            for index, theirs in enumerate(variant.function.parameters[: len(self._kernel.parameters)])
        ]
        arguments += [self._narrowed(term, INT32) for term in variant.extra_arguments]
        grid = self._grid if variant.grid == plan.CALLERS_GRID else self._dim3_of(variant.grid)
        block = self._block if variant.block == plan.CALLERS_BLOCK else self._dim3_of(variant.block)
        shape = listed([grid, block, f"0, {self._stream}"])
        launch = f"{'::' * (name in self.scopes.visible)}{name}<<<{shape}>>>({listed(arguments)});"
        lines = wrapped(launch, INDENT * (2 if test else 1))
        return Branch("\n".join(wrapped(test, INDENT)) if test else "", "\n".join(lines))

    def _parts(self, parameter: int) -> list[Variable]:
        return self.context.module.symbols.parameter(self._kernel.parameters[parameter])

    def _argument(self, parameter: int, receiver: Variable) -> list[str]:
        first, *lengths = self._parts(parameter)
        loses_const = self.context.is_const(first) and not self.context.is_const(receiver)
        cast = f"({self.names.type(receiver.type)})" if loses_const or receiver.type != first.type else ""
        return [cast + self.scopes.names[first], *[self.scopes.names[length] for length in lengths]]

    def _helper(self, name: str, arguments: list[str], type: Scalar) -> Printed:
        self._used.add(name)
        return Printed(f"cs2cu::{name}({listed(arguments)})", Level.POSTFIX, type)

    def _condition(self, condition: plan.Condition) -> Printed:
        if isinstance(condition, plan.Holds):
            return self._term(condition.term)
        if isinstance(condition, plan.Aligned):
            pointer = self.scopes.names[self._parts(condition.parameter)[0]]
            return self._helper("aligned", [pointer, str(condition.size)], BOOL)
        arrays = []
        for parameter in (condition.first, condition.second):
            pointer, *lengths = [self.scopes.names[part] for part in self._parts(parameter)]
            arrays.append(f"{pointer}, {' * '.join(lengths)}")
        return self._helper("disjoint", arrays, BOOL)

    def _dim3_of(self, terms: tuple[Term, ...]) -> str:
        while len(terms) > 1 and terms[-1] == 1:
            terms = terms[:-1]
        return f"dim3({listed([self._narrowed(term, UINT32) for term in terms])})"

    def _narrowed(self, term: Term, type: Scalar) -> str:
        printed = self._term(term)
        return self.cast(printed, type).text if printed.type is INT64 else printed.text

    def _term(self, term: Term) -> Printed:
        match term:
            case int():
                type = INT32 if abs(term) <= INT32.maximum else INT64
                return Printed(str(term), Level.PREFIX, type, is_natural=term >= 0)
            case plan.GridSize(axis) | plan.BlockSize(axis):
                shape = self._grid if isinstance(term, plan.GridSize) else self._block
                return Printed(f"{shape}.{'xyz'[axis]}", Level.POSTFIX, UINT32)
            case plan.Argument():
                variable = self._parts(term.parameter)[0]
                return Printed(self.scopes.names[variable], Level.POSTFIX, variable.type)
            case plan.ArrayExtent():
                return Printed(self.scopes.names[self._parts(term.parameter)[1 + term.axis]], Level.POSTFIX, INT32)
            case plan.Multiprocessors():
                return self._helper("multiprocessors", [], INT64)
        return self._applied(term)

    def _applied(self, term: plan.Apply) -> Printed:
        left, right = self._term(term.left), self._term(term.right)
        if term.op in _TERM_HELPERS:
            return self._helper(_TERM_HELPERS[term.op], [left.text, right.text], INT64)
        is_comparison = term.op in (TermOp.EQUAL, TermOp.LESS_EQUAL)
        types = {left.type, right.type}
        if is_comparison or term.op in (TermOp.DIVIDE, TermOp.REMAINDER):
            has_literal = (left.is_natural and term.left != 0) or right.is_natural
            needs_width = len(types) > 1 and not has_literal
        else:
            needs_width = True
        if (needs_width and INT64 not in types) or any(isinstance(t, Scalar) and t.dtype == "uint64" for t in types):
            left = self.cast(left, INT64)
            right = self.cast(right, INT64) if isinstance(right.type, Scalar) and right.type.bits == 64 else right
        type = BOOL if is_comparison else INT64 if INT64 in (left.type, right.type) else left.type
        return infix(left, term.op, right, type)
