"""Chooses the C++ names of everything outside function bodies, and spells types. `scopes.py` names the locals.

An author's name is kept wherever C++ allows. A reserved name gains an underscore (`union_`), and one that is taken
gains its class (`Physics_Step`) or a number (`Step2`).
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import count

from translator.cuda.lower.module import LoweredModule
from translator.cuda.lower.places import owner_of
from translator.cuda.reserved import identifier, reserved_everywhere, reserved_for_functions, reserved_globally
from translator.ir import abi, scalars
from translator.ir.symbols import Constant, Function, Global
from translator.ir.types import VOID, ArrayType, EnumType, Field, PointerType, Scalar, StructType, Type
from translator.support.codes.cuda import CudaCode
from translator.support.diagnostics import Diagnostic

_OPERATORS = {1: {"+", "-", "!", "~"}, 2: {*"+-*/%&|^<>", "<<", ">>", "==", "!=", "<=", ">="}}

Named = Function | Global | Constant | StructType | EnumType | Field


def launcher_name(kernel_name: str) -> str:
    return f"launch_{kernel_name}"


def candidates(name: str, is_reserved: bool, scope: str = "", first_number: int = 2) -> Iterator[str]:
    """Yields the name itself, and then the alternatives to try if it is taken."""
    yield name
    if scope and not is_reserved:
        prefix = identifier(scope.rpartition(".")[2]) + "_"
        yield name if name.startswith(prefix) else prefix + name
    stem = name + "_" if is_reserved or name[-1].isdigit() else name
    yield stem
    yield from (f"{stem}{number}" for number in count(first_number))


class Names:
    def __init__(
        self, module: LoweredModule, constants: Iterable[Constant], helper_names: set[str], local_names: set[str]
    ) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.everywhere: set[str] = set()
        """The names of types and enumerators, which no local may hide."""
        self.members: dict[StructType, set[str]] = defaultdict(set)
        self.hidden: Collection[str] = ()
        """The members of the struct in whose scope code is being printed."""
        self.array_ranks: set[int] = set()
        """The ranks N for which the file must define `ArrayND`."""
        self._module = module
        self._names: dict[Named, str] = {}
        self._enumerators: dict[EnumType, list[str]] = {}
        self._by_value: dict[EnumType, dict[int, str]] = {}
        self._taken: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._overloads: dict[tuple[StructType | None, str], list[Function]] = {}
        reach = module.reach
        for item, external in module.externals.items():
            self._set(item, external.name)
        kernels = [module.symbols.function(kernel) for kernel in module.source.kernels]
        for kernel in kernels + [function for function in reach.functions if function.is_kernel]:
            self._name_symbol(kernel, lambda name: [launcher_name(name)], is_public=kernel in kernels)
        self._taken |= helper_names
        self._name_globals([symbol for symbol in reach.globals if symbol.host_writable])
        self._name_types(reach.structs, reach.enums)
        for function in reach.functions:
            self._name_function(function)
        self._name_globals([symbol for symbol in reach.globals if not symbol.is_text])
        for constant in constants:
            self._set(constant, self._free(constant.name, constant.scope))
        # Most strings have no name of the author's, so locals get the first choice of names.
        self._taken |= local_names
        self._name_globals(reach.globals)

    def own(self, item: Named) -> str:
        """The item's name as its declaration spells it."""
        return self._names.get(item) or item.name

    def outer(self, name: str) -> str:
        """Spells a name of the global namespace, with `::` if a member of the current struct hides it."""
        return f"::{name}" if name in self.hidden else name

    def of(self, item: Named) -> str:
        """The item's name as the code that is being printed must spell it."""
        return self.outer(self.own(item))

    def type(self, type: Type) -> str:
        match type:
            case EnumType() | StructType():
                return self.of(type)
            case Scalar():
                return scalars.scalar_name(type)
            case PointerType():
                return f"{self.type(type.target)}*"
            case ArrayType():
                self.array_ranks.add(type.rank)
                return f"Array{type.rank}D<{self.type(type.element)}>"
        assert type is VOID
        return "void"

    def const(self, type: Type, is_const: bool = True) -> str:
        if not is_const:
            return self.type(type)
        return f"{self.type(type)} const" if isinstance(type, PointerType) else f"const {self.type(type)}"

    def enumerators(self, enum: EnumType) -> list[str]:
        return self._enumerators[enum]

    def enumerator(self, enum: EnumType, value: int) -> str | None:
        return self._by_value[enum].get(value)

    def is_operator(self, function: Function) -> bool:
        return function.operator is not None and self.own(function) == f"operator{function.operator}"

    def is_overloaded(self, function: Function) -> bool:
        """Whether other functions may share its name. We cannot see hand-written CUDA, so assume that they do."""
        return bool(function.external) or len(self._overloads.get((owner_of(function), self.own(function)), ())) > 1

    def _set(self, item: Named, name: str) -> None:
        self._names[item] = name
        self._taken.add(name)

    def _free(self, name: str, scope: str = "", accepts: Callable[[str], bool] | None = None) -> str:
        name, reserved = identifier(name), reserved_globally()
        accepts = accepts or self._is_free
        options = candidates(name, name in reserved, scope, self._numbers.get(name, 2))
        chosen = next(option for option in options if option not in reserved and accepts(option))
        if chosen != name and chosen[-1].isdigit():
            self._numbers[name] = self._numbers.get(name, 2) + 1
        return chosen

    def _is_free(self, name: str) -> bool:
        return name not in self._taken

    def _name_symbol(self, item: Function | Global, companions: Callable[[str], list[str]], is_public: bool) -> None:
        """Names a symbol that the host looks up. `companions` gives derived names that must be free as well."""
        if item in self._names:
            return
        name = self._free(item.name, item.scope, lambda name: self._taken.isdisjoint([name, *companions(name)]))
        self._set(item, name)
        self._taken.update(companions(name))
        if is_public and name != item.name:
            message = f"`{item.name}` is `{name}` in the .cu, which cannot use that name"
            self.diagnostics.append(CudaCode.SYMBOL_RENAMED.at(item.span, message))

    def _name_globals(self, symbols: list[Global]) -> None:
        for symbol in symbols:
            if symbol not in self._module.symbols.lengths:
                self._name_symbol(symbol, partial(abi.bound_length_names, symbol), is_public=symbol.host_writable)
                lengths = self._module.symbols.bound_lengths(symbol)
                self._names.update(zip(lengths, abi.bound_length_names(symbol, self.own(symbol)), strict=True))

    def _name_types(self, structs: list[StructType], enums: list[EnumType]) -> None:
        types: list[StructType | EnumType] = [*structs, *enums]
        for type in types:
            if type not in self._names:
                scope = type.source_name.partition("<")[0].rpartition(".")[0] if isinstance(type, StructType) else ""
                self._set(type, self._free(type.name, scope))
            self.everywhere.add(self.own(type))
        for struct in structs:
            self._name_fields(struct)
        for enum in enums:
            self._enumerators[enum], self._by_value[enum] = [], {}
            for member in enum.members:
                self._taken.add(name := self._free(member.name, self.own(enum)))
                self._enumerators[enum].append(name)
                is_prefixed = name.startswith(f"{self.own(enum)}_")
                self._by_value[enum].setdefault(member.value, name if is_prefixed else f"{self.own(enum)}::{name}")
                self.everywhere.update([name] if is_prefixed else [])

    def _name_fields(self, struct: StructType) -> None:
        if struct.external:
            return
        symbols, reserved, taken = self._module.symbols, reserved_everywhere(), self.members[struct]
        for member in sorted(symbols.fields_of(struct), key=lambda member: member in symbols.lengths):
            wanted = identifier(member.name)
            options = candidates(wanted, wanted in reserved)
            name = next(c for c in options if c not in reserved and c not in taken and c != self.own(struct))
            self._names[member] = name
            taken.add(name)

    def _name_function(self, function: Function) -> None:
        if function in self._names:
            return
        owner = owner_of(function)
        taken = self.members[owner] if owner else self._taken

        def accepts(name: str) -> bool:
            others = self._overloads.get((owner, name))
            if others is None:
                return name not in taken
            return not any(self._could_confuse(function, other) for other in others)

        if not owner and self._can_be_operator(function) and accepts(f"operator{function.operator}"):
            name = f"operator{function.operator}"
        elif owner:
            wanted, reserved = identifier(function.name), reserved_for_functions()
            options = candidates(wanted, wanted in reserved)
            name = next(c for c in options if c not in reserved and c != self.own(owner) and accepts(c))
        else:
            name = self._free(function.name, function.scope, accepts)
        self._names[function] = name
        self._overloads.setdefault((owner, name), []).append(function)
        taken.add(name)

    def _could_confuse(self, first: Function, second: Function) -> bool:
        """Whether, as overloads, a call with exactly typed arguments could be ambiguous."""
        if len(first.parameters) != len(second.parameters):
            return False
        alike = [(a, b) for a, b in zip(first.parameters, second.parameters, strict=True) if a.type == b.type]
        # Not adding `const` counts as a better match, which can outweigh another argument's type.
        const = self._module.const
        return len(alike) == len(first.parameters) or any(
            (a in const) != (b in const) and (isinstance(a.type, PointerType) or (a.by_reference and b.by_reference))
            for a, b in alike
        )

    def _can_be_operator(self, function: Function) -> bool:
        parameters = self._module.symbols.originals[function].parameters
        return (
            function.operator in _OPERATORS.get(len(parameters), ())
            and any(isinstance(parameter.type, StructType) and not parameter.type.external for parameter in parameters)
            and all(isinstance(parameter.type, StructType | Scalar) for parameter in parameters)
        )
