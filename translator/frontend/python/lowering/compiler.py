"""Lowers kernels and device functions to IR, once for each list of argument types, as Numba compiles them.

def twice(x): return x + x
twice(1), twice(1.0)     ->   int64 twice(int64 x), and float64 twice(float64 x)
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from translator.analysis.accesses import Accesses
from translator.frontend.python.host.constants import Host
from translator.frontend.python.host.names import HostName, comment_on
from translator.frontend.python.host.outline import Definition, InlineDefinition, Scope, outline
from translator.frontend.python.host.symbols import CapturedArray, Jit, SourceFunction
from translator.frontend.python.host.unreached import ufunc_decorator
from translator.frontend.python.lowering import conversions, expressions, host_values, pruning, statements
from translator.frontend.python.lowering.builder import Purities
from translator.frontend.python.lowering.failures import Failures, are_reported, without_returns_in_operands
from translator.frontend.python.lowering.frame import AlreadyReportedError, Frame, Inference, read
from translator.frontend.python.lowering.packing import packed_type, unpack
from translator.frontend.python.lowering.parameters import ByReference, declare
from translator.frontend.python.lowering.values import NOTHING, Plain, Static, Strided, Tuple, Value
from translator.frontend.python.lowering.variables import settle_variables
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.nonlocals import without_nonlocals
from translator.frontend.python.syntax.parser import parse_function
from translator.frontend.python.types import NONE, StaticType, StridedType, choose, is_record, type_name
from translator.ir import fold, query
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.source import Source
from translator.ir.symbols import Constant, Function, Global, Inlining, Variable
from translator.ir.types import ArrayType, Type
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import Diagnostic, TranslationError, in_source_order
from translator.support.packaged import packaged_text

# A type grows a few times at most, unless it is a tuple that a loop keeps wrapping in another.
_MAX_PASSES = 200
_MAX_NESTED_SPECIALISATIONS = 8


@dataclass(eq=False, slots=True)
class _Specialisation:
    inference: Inference
    errors: Sequence[Diagnostic] = ()


@dataclass(frozen=True, slots=True)
class _Known:
    """Marks an argument whose value, an integer or a tuple of them, is compiled into the function."""

    integers: object


def _integers(value: Value) -> object:
    """The integer, or the tuple of them, that a value is known to be."""
    if isinstance(value, Tuple) and not value.fields:
        items = tuple([_integers(item) for item in value.items])
        return None if None in items else items
    return value.literal if isinstance(value, Plain) and query.is_integer(value.type) else None


def _allowing_views(declared: Sequence[Type], arguments: Sequence[Value]) -> list[Type]:
    """Returns the declared types, changed so that `float32[:]` also accepts a strided view such as a column."""
    types = list(declared)
    for at, (type, argument) in enumerate(zip(declared, arguments, strict=False)):
        if isinstance(argument, Strided) and type == ArrayType(argument.type.element, argument.type.rank):
            types[at] = argument.type
    return types


class Compiler:
    def __init__(self, host: Host, precision: int) -> None:
        self.host = host
        self.purities = Purities()
        self.constants: dict[object, Constant] = {}
        self.globals: dict[object, Global] = {}
        self.tuples: dict[HostName, Tuple] = {}
        self.captured: dict[CapturedArray, Global] = {}
        """Stands for each array until `live/captures.py` makes it a parameter."""
        self.failures: Failures | None = None
        """Only a live kernel with `debug=True` has them."""
        self._precision = precision
        self._trees: dict[Definition, py.Function] = {}
        self._specialisations: dict[tuple[Definition, tuple[Type, ...], bool], _Specialisation] = {}
        self._open: list[_Specialisation] = []
        self._libraries: dict[str, Scope] = {}

    def tree(self, definition: Definition) -> py.Function:
        if isinstance(definition, InlineDefinition):
            return definition.tree
        if definition not in self._trees:
            self._trees[definition] = without_nonlocals(parse_function(definition.scope.source, definition.line))
        return self._trees[definition]

    def kernel(self, source: SourceFunction, parameters: tuple[Type, ...]) -> Function:
        """Raises TranslationError."""
        try:
            return self._kernel(source, parameters)
        except TranslationError:
            # An array with no axes may also stand for its one number.
            numbers = tuple(
                each.element if isinstance(each, StridedType) and not each.rank else each for each in parameters
            )
            if numbers != parameters:
                with suppress(TranslationError):
                    return self._kernel(source, numbers)
            raise

    def _kernel(self, source: SourceFunction, parameters: tuple[Type, ...]) -> Function:
        """A record is passed by value unless the kernel writes to it, which only lowering the kernel shows."""
        shared = tuple(ByReference(type) if is_record(type) else type for type in parameters)
        function = self._specialise(source, shared, NONE, is_kernel=True).function
        self._check_table_strides(function)
        if shared == parameters:
            return function
        is_written = map(Accesses([function]).writes_through, function.parameters)
        needed = tuple(shared[at] if writes else parameters[at] for at, writes in enumerate(is_written))
        return self._specialise(source, needed, NONE, is_kernel=True).function

    def _check_table_strides(self, kernel: Function) -> None:
        """A table is stored in C order, and we do not follow whose strides a kernel reads."""
        used = Reach([kernel]).globals if kernel.reads_strides else ()
        for host in [host for host, table in self.globals.items() if table in used]:
            if isinstance(host, HostName) and not host.value.flags.c_contiguous:
                message = f"'{host.name}' is not in C order, so `.strides` would be wrong"
                raise PythonCode.UNSUPPORTED.refusal(host.span, message, "make it with np.ascontiguousarray")

    def call(
        self, frame: Frame, callee: SourceFunction, positional: Sequence[Value], keywords: dict[str, Value]
    ) -> Value:
        named = {name: value.type for name, value in keywords.items()}
        literals: dict[int | str, int] = {}
        literals.update([(at, known) for at, each in enumerate(positional) if type(known := _integers(each)) is int])
        literals.update([(name, known) for name, each in keywords.items() if type(known := _integers(each)) is int])
        callee = self.host.implementation(callee, [value.type for value in positional], named, literals, frame.span)
        if not callee.jit:
            decorator = ufunc_decorator(callee.definition)
            problem = f"is made by {decorator}, which is not supported" if decorator else "is host code"
            raise frame.unsupported(f"'{callee}' {problem}", "mark it with @cuda.jit(device=True)")
        arguments = self._bind(frame, callee, positional, keywords)
        frame.check_storable(Tuple(tuple(arguments)))
        result = None
        if signatures := callee.jit.signatures:
            overloads = [(*_allowing_views(own.parameters, arguments), own.result or NONE) for own in signatures]
            if (chosen := choose(overloads, [argument.type for argument in arguments])) is None:
                given = ", ".join(type_name(argument.type) for argument in arguments)
                message = f"the signature of '{callee}' does not take ({given})"
                raise frame.wrong_type(message, "remove the signature, and it takes any types")
            arguments = [conversions.convert(frame, *pair) for pair in zip(arguments, chosen[:-1], strict=True)]
            result = signatures[overloads.index(chosen)].result
        try:
            inference = self._callee(frame, callee, arguments, result)
        except TranslationError as error:
            if signatures or all(diagnostic.code != PythonCode.NOT_CONSTANT for diagnostic in error.diagnostics):
                raise
            # The callee may need an argument as an array's shape, so try again with the known integers compiled in.
            arguments = [Static(_Known(known)) if (known := _integers(item)) else item for item in arguments]
            inference = self._callee(frame, callee, arguments, result)
        frame.inference.meets_none |= inference.meets_none
        frame.inference.function.reads_strides |= inference.function.reads_strides
        leaves = tuple([leaf for argument in arguments for leaf in argument.leaves()])
        call = ir.Call(packed_type(inference.result or NONE), inference.function, leaves, span=frame.span)
        return unpack(frame, inference.result or NONE, call)

    def call_library(
        self, frame: Frame, module: str, name: str, arguments: Sequence[Value], operator: str | None = None
    ) -> Value:
        """Calls a function of frontend/python/library/, which is written in the dialect."""
        if module not in self._libraries:
            text = packaged_text("translator.frontend.python", f"library/{module}.py")
            self._libraries[module] = outline(Source(f"<{module}>", text.replace("\r\n", "\n"), is_library=True))
        callee = self.host.find(self._libraries[module], name, frame.span).value
        try:
            result = self.call(frame, callee, arguments, {})
        except TranslationError as error:
            raise frame.wrong_type(error.diagnostics[0].message) from None
        if operator and isinstance(call := result.leaves()[0], ir.Call):
            call.function.operator = operator
        return result

    def table(self, name: str, items: Sequence[ir.Expr]) -> ir.Expr:
        """Returns an array in constant memory that holds these constants."""
        values = tuple(value for item in items if (value := fold.constant_value(item)) is not None)
        type = ArrayType(items[0].type)
        symbol = self.globals.setdefault((name, type, repr(values)), Global(name, type, (len(values),), values))
        return ir.GlobalName(type, symbol)

    def _bind(
        self, frame: Frame, callee: SourceFunction, positional: Sequence[Value], keywords: dict[str, Value]
    ) -> list[Value]:
        parameters = self.tree(callee.definition).parameters
        for at in [at for at, each in enumerate(parameters) if each.is_variadic and at <= len(positional)]:
            positional = [*positional[:at], Tuple(tuple(positional[at:]))]
        later = parameters[len(positional) :]
        if len(positional) > len(parameters):
            message = f"'{callee}' takes {len(parameters)} arguments, not {len(positional)}"
            raise frame.refusal(PythonCode.WRONG_ARGUMENTS, message)
        for keyword in keywords.keys() - {parameter.name for parameter in later if not parameter.is_variadic}:
            raise frame.refusal(PythonCode.WRONG_ARGUMENTS, f"'{callee}' has no parameter '{keyword}' left to give")
        arguments = list(positional)
        for parameter in later:
            if parameter.name in keywords:
                arguments.append(keywords[parameter.name])
            elif parameter.is_variadic:
                arguments.append(Tuple(()))
            elif parameter.default:
                arguments.append(expressions.from_host(frame, self.host.default(callee.definition, parameter)))
            else:
                raise frame.refusal(PythonCode.WRONG_ARGUMENTS, f"'{callee}' needs an argument for '{parameter.name}'")
        return arguments

    def _callee(
        self, frame: Frame, callee: SourceFunction, arguments: Sequence[Value], result: Type | None
    ) -> Inference:
        parameters = tuple([argument.type for argument in arguments])
        known = self._specialisations.get((callee.definition, parameters, False))
        nesting = [open for open in self._open if open.inference.scope is callee.definition.inner]
        if known in self._open[:-1] or len(nesting) > _MAX_NESTED_SPECIALISATIONS:
            message = f"'{callee}' calls itself through another function, or with ever new types"
            raise frame.unsupported(message, "Numba allows only direct recursion; use a loop")
        if known and known is self._open[-1]:
            frame.has_relied_on_result = True
            if known.inference.result is None and py.returns_value(self.tree(callee.definition)):
                raise AlreadyReportedError
            return known.inference
        return self._specialise(callee, parameters, result, is_kernel=False)

    def _specialise(
        self, source: SourceFunction, parameters: tuple[Type, ...], result: Type | None, *, is_kernel: bool
    ) -> Inference:
        key = source.definition, parameters, is_kernel
        if key not in self._specialisations:
            tree, jit = self.tree(source.definition), source.jit or Jit()
            comment = _comment(source.definition, tree)
            function = Function(tree.name, [], is_kernel=is_kernel, comment=comment, span=tree.span)
            function.inlining = Inlining.ALWAYS if jit.inline and not is_kernel else Inlining.AUTO
            names = frozenset([*py.assigned_names(tree.body), *[parameter.name for parameter in tree.parameters]])
            precision = 64 if tree.span.source.is_library else self._precision
            # A branch that can never run is no reason to refuse a function, so a second try drops them all.
            for drops_all in (False, True):
                inference = Inference(
                    function, source.definition.inner, jit, precision, names, result, result is not None
                )
                inference.free_names = frozenset(py.free_names(tree))
                inference.drops_every_dead_branch = drops_all or tree.span.source.is_library
                self._specialisations[key] = specialisation = _Specialisation(inference)
                self._open.append(specialisation)
                try:
                    specialisation.errors = self._lower(inference, tree, parameters)
                finally:
                    self._open.pop()
                if not specialisation.errors:
                    break
        if errors := self._specialisations[key].errors:
            raise TranslationError(*errors)
        return self._specialisations[key].inference

    def _lower(self, inference: Inference, tree: py.Function, parameters: tuple[Type, ...]) -> list[Diagnostic]:
        function = inference.function
        for _ in range(_MAX_PASSES):
            frame = Frame(self, inference)
            function.parameters = []
            for parameter, type in zip(tree.parameters, parameters, strict=True):
                function.parameters += _declare(frame, parameter, type)
            pruning.note_arguments(frame)
            statements.lower_statements(frame, _without_docstring(tree.body))
            if frame.is_reachable and not frame.is_dead and inference.result not in (None, NONE):
                frame.span = tree.span
                statements.lower_return(frame, NOTHING)
            if not frame.needs_another_pass:
                break
        if frame.needs_another_pass or (frame.has_skipped and not frame.errors):
            message = f"the types in '{tree.name}' cannot be inferred"
            frame.report(PythonCode.WRONG_TYPE.refusal(tree.span, message, "give it a signature"))
        if not frame.errors:
            function.result = packed_type(inference.result or NONE)
            function.body = settle_variables(frame, function.parameters)
            if are_reported(frame):
                function.body = without_returns_in_operands(function.body)
        return in_source_order(frame.errors)


def _declare(frame: Frame, parameter: py.Parameter, type: Type) -> list[Variable]:
    frame.span = parameter.span
    if frame.inference.function.is_kernel:
        return [declare(frame, parameter.name, type)]
    if isinstance(type, StaticType) and isinstance(type.value, _Known):
        frame.names[parameter.name] = host_values.constant(frame, type.value.integers)
        return []
    variables = frame.variables_for(parameter.name, type)
    frame.names[parameter.name] = read(type, variables)
    return variables


def _docstring(body: py.Block) -> tuple[py.Statement | None, str]:
    match next((statement for statement in body if not isinstance(statement, py.Comment | py.BlankLine)), None):
        case py.Evaluate(_, py.Literal(_, str() as text)) as statement:
            return statement, py.clean_docstring(text)
    return None, ""


def _without_docstring(body: py.Block) -> py.Block:
    docstring = _docstring(body)[0]
    return [statement for statement in body if statement is not docstring]


def _comment(definition: Definition, tree: py.Function) -> str:
    comments = [comment_on(line, with_trailing=False) for line in (*definition.decorators, definition.line)]
    return "\n".join(part for part in (*comments, _docstring(tree.body)[1]) if part)
