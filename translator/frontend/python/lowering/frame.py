"""The state of one pass over one function.

Numba infers types by going over a function again and again, each time unifying what it finds with what it found
before. We do the same, so that we reach the same types, and keep the IR of the pass in which nothing changed.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from translator.frontend.python import types
from translator.frontend.python.host.outline import Scope
from translator.frontend.python.host.symbols import Jit
from translator.frontend.python.lowering.builder import Builder
from translator.frontend.python.lowering.values import Fleeting, Plain, Static, Tuple, Value, assemble, leaf_types
from translator.frontend.python.syntax import nodes as py
from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.query import is_integer
from translator.ir.symbols import Function, Variable
from translator.ir.types import FLOAT64, INT32, INT64, Scalar, Type
from translator.ir.walk import walk
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import Diagnostic, TranslationError

if TYPE_CHECKING:
    from translator.frontend.python.lowering.compiler import Compiler


@dataclass(frozen=True, slots=True)
class Unusable:
    """What a name holds after its types clashed, or, with no `reason`, after an error that is already reported."""

    reason: str = ""


class AlreadyReportedError(Exception):
    """A statement depends on something that could not be lowered."""


Names: TypeAlias = dict[str, Value | Unusable]
Copies: TypeAlias = list[tuple[Variable, ir.Expr]]


@dataclass(frozen=True, slots=True)
class Path:
    """One route into a join (see `joins.py`): what each name holds on it, and the copies to make at its end."""

    names: Names
    copies: Copies
    is_dead: bool


@dataclass(slots=True)
class Loop:
    end: ir.Target = field(default_factory=lambda: ir.Target("after_loop"))
    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


@dataclass(slots=True)
class Inference:
    """What lasts from one pass over a function to the next."""

    function: Function
    scope: Scope
    jit: Jit
    precision: int
    local_names: frozenset[str]
    result: Type | None = None
    is_result_declared: bool = False
    meets_none: bool = False
    """Whether the function returns None on some paths and a value on others, or calls a function that does."""
    drops_every_dead_branch: bool = False
    """Otherwise it drops only those that Numba does (see `pruning.py`), and the rest still widen types."""
    results: dict[py.Node, Type] = field(default_factory=dict)
    """Every type that an operation has had, unified."""
    loop_heads: dict[tuple[py.Node, str], Type | Unusable] = field(default_factory=dict)
    inner_functions: dict[py.Function, Static] = field(default_factory=dict)
    free_names: frozenset[str] = frozenset()
    unrolled: dict[tuple[py.For, int], tuple[str, py.For]] = field(default_factory=dict)
    """By a loop and its number of items: the name that holds those, and the loop that `unrolling.py` made."""
    failed_in_loops: set[str] = field(default_factory=set)
    """Names whose assignment in a loop was refused. Reading one after the loop is not reported again."""
    floated: dict[tuple[str, int], str] = field(default_factory=dict)
    """The code and the line of each place where two integer types were unified to float64, with those types."""


class Frame(Builder):
    def __init__(self, compiler: Compiler, inference: Inference) -> None:
        super().__init__(compiler.purities, inference.function.span)
        self.compiler = compiler
        self.inference = inference
        self.precision = inference.precision
        self.index_type: Scalar = INT32 if self.precision == 32 else INT64
        self.names: Names = {}
        self.is_reachable = True
        self.is_dead = False
        """Whether this code can never run, although Numba infers its types. It is lowered for those alone."""
        self.origins: dict[Value, object] = {}
        """What `pruning.py` knows of the values that names hold."""
        self.loops: list[Loop] = []
        self.errors: list[Diagnostic] = []
        self.depth = 0
        self.needs_another_pass = False
        self.has_relied_on_result = False
        self.has_skipped = False
        self.edges: dict[ir.Target, Copies] = {}
        """The copies on each path into a join. A Label marks their place until `variables.py` keeps the needed ones."""
        self.counters: set[Variable] = set()
        self._owners: dict[Variable, str] = {}
        self._labels: dict[tuple[str, str], str] = {}
        self._taken = set(inference.local_names)

    def variables_for(self, name: str, type: Type) -> list[Variable]:
        """Makes a new variable for each leaf of an assigned value. A leaf gets the same name in every assignment."""
        variables = []
        for suffix, leaf in leaf_types(type):
            if (name, suffix) not in self._labels:
                label = name + suffix
                while suffix and label in self._taken:
                    label += "_"
                self._taken.add(label)
                self._labels[name, suffix] = label
            variables.append(Variable(self._labels[name, suffix], leaf, span=self.span))
        self._owners |= dict.fromkeys(variables, name)
        return variables

    def reads_any(self, expression: ir.Expr, names: set[str]) -> bool:
        read = [node.variable for node in walk(expression) if isinstance(node, ir.Name)] if names else []
        return any(self._owners.get(variable) in names for variable in read)

    def bind(self, name: str, value: Value) -> None:
        self.check_storable(value)
        if isinstance(value, Tuple) and all(isinstance(leaf, ir.Literal) for leaf in value.leaves()):
            self.names[name] = Tuple(value.items, value.name or name, value.fields)
            return
        leaves = value.leaves()
        leaves[1:] = [self.temporary(leaf) if self.reads_any(leaf, {name}) else leaf for leaf in leaves[1:]]
        variables = self.variables_for(name, value.type)
        for variable, leaf in zip(variables, leaves, strict=True):
            self.statements.append(build.assign(build.name(variable, self.span), leaf, self.span))
        stored = read(value.type, variables)
        if isinstance(stored, Plain) and isinstance(value, Plain):
            stored = Plain(stored.expr, value.literal)
        self.names[name] = stored

    def check_storable(self, value: Value) -> None:
        if isinstance(value, Fleeting):
            raise self.unsupported(f"'{value.kind}' cannot be kept for later", "write it where it is used")
        for item in value.items if isinstance(value, Tuple) else ():
            self.check_storable(item)

    def look_up(self, name: str) -> Value:
        value = self.names.get(name)
        if value is None and name in self.inference.failed_in_loops and self.errors:
            raise AlreadyReportedError
        if value is None:
            help = "a name that is assigned anywhere in a function is local to all of it"
            is_global = self.inference.scope.owner(name) is not None
            message = f"'{name}' is read before it is assigned"
            raise self.refusal(PythonCode.UNDEFINED_NAME, message, help if is_global else "")
        if isinstance(value, Unusable):
            if not value.reason:
                raise AlreadyReportedError
            raise self.wrong_type(f"'{name}' {value.reason}", "give it one type, or use two names")
        return value.map(self._here) if isinstance(value, Plain) or len(value.leaves()) == 1 else value

    def _here(self, part: ir.Expr) -> ir.Expr:
        return build.name(part.variable, self.span) if isinstance(part, ir.Name) else part

    def unify(self, first: Type, second: Type, code: str, line: int) -> Type | None:
        """Unifies two types that `code` has, and remembers it if that turns integers into floats."""
        unified = types.unify(first, second, self.precision)
        if unified is FLOAT64 and is_integer(first) and is_integer(second):
            self.inference.floated.setdefault((code, line), f"both {first!r} and {second!r}")
        return unified

    def wrong_type(self, message: str, help: str = "") -> TranslationError:
        if "float64" in message and self.inference.floated:
            named = set(re.findall(r"[^\W\d]\w*", self.span.text))
            (code, line), mixed = max(
                self.inference.floated.items(), key=lambda item: not named.isdisjoint(re.findall(r"\w+", item[0][0]))
            )
            help = (
                f"`{code}` on line {line} is {mixed}, which Numba unifies to float64; "
                "keep it to one integer type, with a cast such as `int64(...)` where it gets its values"
            )
        return super().wrong_type(message, help)

    def report(self, error: TranslationError | AlreadyReportedError) -> None:
        if isinstance(error, TranslationError):
            self.errors += error.diagnostics
        self.has_skipped = True


def read(type: Type, variables: list[Variable]) -> Value:
    return assemble(type, iter([build.name(variable, variable.span) for variable in variables]))
