"""Prints the host function that launches each kernel. It follows the kernel's launch plan (`ir/plan.py`).

extern "C" cudaError_t launch_Add(dim3 grid, dim3 block, cudaStream_t stream, float* a, int aLen0)
{
    bool packedFits = cs2cu::aligned(a, 16);
    if (packedFits) { /* launch a tuned variant */ } else { /* launch Add */ }
    return cudaGetLastError();
}
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from translator.cuda.context import Context
from translator.cuda.lines import AFTER_EQUALS, BEFORE_LIST, INDENT, listed, wrapped
from translator.cuda.namer import launcher_name
from translator.cuda.printed import Level, Printed, infix
from translator.cuda.scopes import Mentions, Scopes
from translator.cuda.signatures import Parameter, Signature, with_lengths
from translator.cuda.statements import StatementPrinter
from translator.ir import plan
from translator.ir.launch_needs import launch_needs
from translator.ir.plan import Term, TermOp
from translator.ir.plan_outline import Outline, Part, Test, launch_terms
from translator.ir.symbols import Function, Variable
from translator.ir.types import BOOL, INT32, INT64, UINT32, Scalar, Type

_TERM_HELPERS = {TermOp.DIVIDE_UP: "divide_up", TermOp.MINIMUM: "smaller", TermOp.MAXIMUM: "larger"}


class Branch(NamedTuple):
    """The indented lines that launch one variant. `head` is its `if` or `else`, and is empty for a lone branch."""

    head: list[str]
    body: list[str]


class Input(NamedTuple):
    """A parameter, or a field of one, as the launcher reads it. An array has its lengths after its pointer."""

    texts: list[str]
    type: Type
    """The type of the first text."""
    is_const: bool = False


class Launcher(NamedTuple):
    signature: Signature
    locals: list[str]
    branches: list[Branch]

    @property
    def head(self) -> list[str]:
        return wrapped(self.signature.text)


class LauncherPrinter(StatementPrinter):
    """Prints one kernel's launcher, and adds the names of the host helpers that it calls to `used`."""

    def __init__(self, context: Context, kernel: Function, used: set[str]) -> None:
        super().__init__(context)
        self._kernel = kernel
        self._used = used
        self._lowered = context.module.symbols.function(kernel)
        self.scopes = Scopes(Mentions(Function("", self._lowered.parameters)), self.names)
        own = [Variable(name, INT32, is_temporary=True) for name in ("grid", "block", "stream")]
        self._grid, self._block, self._stream = [self.scopes.declare(variable) for variable in own]
        self._needs = launch_needs(kernel)
        self._shared_bytes = self._new_name("sharedBytes") if self._needs.has_dynamic_shared else "0"
        self._inputs: list[Input] = []
        self._named: dict[Term, str] = {}
        self._tests: dict[Test, str] = {}

    def launcher(self) -> Launcher:
        declared = [self.declare(parameter) for parameter in self._lowered.parameters]
        parameters = (
            Parameter("dim3", self._grid),
            Parameter("dim3", self._block),
            *([Parameter("int", self._shared_bytes)] if self._needs.has_dynamic_shared else []),
            Parameter("cudaStream_t", self._stream),
            *declared,
        )
        signature = Signature('extern "C"', "cudaError_t", launcher_name(self.names.own(self._lowered)), parameters)
        variants = self.context.module.source.variants.get(self._kernel, [])
        self._inputs = [self._parameter(parameter) for parameter in self._kernel.parameters]
        self._inputs += [self._field(field) for field in plan.fields_of(variants)]
        outline = Outline(self._kernel, variants)
        locals = [line for text in self._name_terms(outline.terms) for line in wrapped(text, INDENT)]
        locals += [line for test in outline.tests for line in self._name_test(test)]
        branches: list[Branch] = []
        for variant, guard in zip([*variants, plan.Variant(self._kernel, ())], [*outline.guards, []], strict=True):
            head = ["else"] if branches else []
            if guard:
                head.append(f"if ({self._all_of(guard)})")
            outer = dict(self._named)
            with self.scopes.nested():
                steps = [*self._name_terms(outline.repeated(launch_terms(variant))), *self._steps(variant)]
            self._named = outer
            lines = [line for step in steps for line in wrapped(step, INDENT * (2 if head else 1))]
            branches.append(Branch(wrapped(" ".join(head), INDENT) if head else [], lines))
            if not guard:
                break
        return Launcher(signature, locals, branches)

    def _parameter(self, parameter: Variable) -> Input:
        parts = self.context.module.symbols.parameter(parameter)
        return Input([self.scopes.names[part] for part in parts], parts[0].type, self.context.is_const(parts[0]))

    def _field(self, field: plan.FieldOf) -> Input:
        *outer, last = field.path
        owner = ".".join([*self._inputs[field.parameter].texts, *map(self.names.own, outer)])
        parts = self.context.module.symbols.fields(last)
        return Input([f"{owner}.{self.names.own(part)}" for part in parts], parts[0].type)

    def _name_terms(self, wanted: dict[Term, str]) -> list[str]:
        """Declares a local for each of these terms that has none yet."""
        declarations = []
        for term, name in wanted.items():
            if term not in self._named:
                value = self._term(term).text
                self._named[term] = self._new_name(name)
                declarations.append(f"long long {self._named[term]} ={AFTER_EQUALS}{value};")
        return declarations

    def _name_test(self, test: Test) -> list[str]:
        self._tests[test] = name = self._new_name(test.name)
        if not test.terms:
            return wrapped(f"bool {name} ={AFTER_EQUALS}{self._all_of(test.parts)};", INDENT)
        guards, outer = [part for part in test.parts if isinstance(part, Test)], dict(self._named)
        with self.scopes.nested():
            steps = self._name_terms(dict(test.terms))
            steps.append(f"{name} ={AFTER_EQUALS}{self._all_of([part for part in test.parts if part not in guards])};")
        self._named = outer
        head = [f"{INDENT}bool {name} = false;", *wrapped(f"if ({self._all_of(guards)})", INDENT), f"{INDENT}{{"]
        return [*head, *(line for step in steps for line in wrapped(step, INDENT * 2)), f"{INDENT}}}"]

    def _all_of(self, parts: Sequence[Part]) -> str:
        return reduce(lambda left, right: infix(left, "&&", right, BOOL), map(self._condition, parts)).text

    def _new_name(self, wanted: str) -> str:
        return self.scopes.declare(Variable(wanted, INT64, is_temporary=True))

    def _steps(self, variant: plan.Variant) -> list[str]:
        symbols = self.context.module.symbols
        steps: list[str] = []
        grid = self._grid if variant.grid == plan.CALLERS_GRID else self._shape("tunedGrid", variant.grid, steps)
        block = self._block if variant.block == plan.CALLERS_BLOCK else self._shape("tunedBlock", variant.block, steps)
        arguments = [
            self._argument(given, symbols.parameter(theirs)[0])
            for given, theirs in zip(self._inputs, variant.function.parameters, strict=False)
        ]
        arguments += [self._narrowed(term, INT32) for term in variant.extra_arguments]
        name = self.names.own(symbols.function(variant.function))
        name = f"::{name}" if name in self.scopes.visible else name
        if self._needs.has_dynamic_shared:
            # A block may have more than 48 KB in all only if its kernel has asked for that.
            limit = listed([name, "cudaFuncAttributeMaxDynamicSharedMemorySize", self._shared_bytes])
            steps.append(f"cudaFuncSetAttribute({BEFORE_LIST}{limit});")
        if self._needs.is_cooperative:
            return steps + self._cooperative_launch(name)
        configuration = f"{grid}, {block}, {self._shared_bytes}, {self._stream}"
        return [*steps, f"{name}<<<{configuration}>>>({BEFORE_LIST}{listed(arguments)});"]

    def _cooperative_launch(self, kernel: str) -> list[str]:
        """Such a kernel has no variants, so it takes the launcher's own arguments."""
        addresses = [f"&{text}" for given in self._inputs for text in given.texts]
        table = self._new_name("arguments") if addresses else "nullptr"
        steps = [f"void* {table}[] = {{{BEFORE_LIST}{listed(addresses)}}};"] if addresses else []
        operands = [f"(void*){kernel}", self._grid, self._block, table, self._shared_bytes, self._stream]
        return [*steps, f"cudaLaunchCooperativeKernel({BEFORE_LIST}{listed(operands)});"]

    def _argument(self, given: Input, receiver: Variable) -> str:
        loses_const = given.is_const and not self.context.is_const(receiver)
        cast = f"({self.names.type(receiver.type)})" if loses_const or receiver.type != given.type else ""
        return cast + with_lengths(*given.texts)

    def _helper(self, name: str, arguments: list[str], type: Scalar) -> Printed:
        self._used.add(name)
        return Printed(f"cs2cu::{name}({listed(arguments)})", Level.POSTFIX, type)

    def _condition(self, condition: Part) -> Printed:
        if isinstance(condition, Test):
            return Printed(self._tests[condition], Level.POSTFIX, BOOL)
        if isinstance(condition, plan.Holds):
            return self._term(condition.term)
        if isinstance(condition, plan.Aligned):
            return self._helper("aligned", [self._inputs[condition.parameter].texts[0], str(condition.size)], BOOL)
        arrays = []
        for parameter in (condition.first, condition.second):
            pointer, *lengths = self._inputs[parameter].texts
            arrays.append(f"{pointer}, {' * '.join(lengths)}")
        return self._helper("disjoint", arrays, BOOL)

    def _shape(self, wanted: str, terms: tuple[Term, ...], steps: list[str]) -> str:
        while len(terms) > 1 and terms[-1] == 1:
            terms = terms[:-1]
        name = self._new_name(wanted)
        steps.append(f"dim3 {name}({listed([self._narrowed(term, UINT32) for term in terms])});")
        return name

    def _narrowed(self, term: Term, type: Scalar) -> str:
        printed = self._term(term)
        return self.cast(printed, type).text if printed.type is INT64 else printed.text

    def _term(self, term: Term) -> Printed:
        if term in self._named:
            return Printed(self._named[term], Level.POSTFIX, INT64)
        match term:
            case int():
                type = INT32 if abs(term) <= INT32.maximum else INT64
                return Printed(str(term), Level.PREFIX, type, is_natural=term >= 0)
            case plan.GridSize(axis) | plan.BlockSize(axis):
                shape = self._grid if isinstance(term, plan.GridSize) else self._block
                return Printed(f"{shape}.{'xyz'[axis]}", Level.POSTFIX, UINT32)
            case plan.Argument():
                given = self._inputs[term.parameter]
                printed = Printed(given.texts[0], Level.POSTFIX, given.type)
                return printed if given.type is INT32 else self.cast(printed, INT64)
            case plan.ArrayExtent():
                return Printed(self._inputs[term.parameter].texts[1 + term.axis], Level.POSTFIX, INT32)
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
            # An unsigned size and an int mix safely only if the int is a literal, and not in `0 <= size`.
            needs_width = len(types) > 1 and not ((left.is_natural and term.left != 0) or right.is_natural)
        else:
            needs_width = True
        if needs_width and INT64 not in types:
            left = self.cast(left, INT64)
        type = BOOL if is_comparison else INT64 if INT64 in (left.type, right.type) else left.type
        if term.op is TermOp.LESS_EQUAL and (isinstance(term.left, int) or term.right in self._named):
            return infix(right, ">=", left, type)
        return infix(left, term.op, right, type)
