"""Lists the names that one lowered function uses, and chooses the C++ names of its locals."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from translator.cuda.lower.uses import words_of
from translator.cuda.namer import Names, candidates
from translator.cuda.reserved import identifier, reserved_everywhere
from translator.ir import nodes as ir
from translator.ir.abi import LENGTH_SUFFIX
from translator.ir.builtins.row import Builtin
from translator.ir.symbols import Constant, Function, Global, Variable
from translator.ir.walk import walk

Local = Variable | Constant

_HEADERS = {"printf": "stdio.h", "assert": "assert.h"}


class Mentions:
    """The locals, constants, functions and built-ins that a function refers to.

    A dict with None values serves as an ordered set wherever the order affects the output.
    """

    def __init__(self, function: Function) -> None:
        self.locals: list[Local] = list(function.parameters)
        self.storage: set[Variable] = set()
        self.constants: dict[Constant, None] = {}
        self.symbols: dict[Function | Global, None] = {}
        self.builtins: dict[Builtin, None] = {}
        self.inline_words: set[str] = set()
        self.launches_kernels = False
        self.headers: set[str] = set()
        """The C library headers to include under nvcc. NVRTC neither needs nor has them."""
        self._names: Counter[Variable] = Counter()
        self._stores: Counter[Variable] = Counter()
        if function.body:
            self._add(function.body)

    def is_read(self, local: Local) -> bool:
        if isinstance(local, Constant):
            return local in self.constants
        return self._names[local] > self._stores[local]

    def is_mentioned(self, variable: Variable) -> bool:
        return variable in self._names

    def _add(self, root: ir.Node) -> None:
        for node in walk(root):
            match node:
                case ir.Name():
                    self._names[node.variable] += 1
                case ir.Binary() | ir.Literal() | ir.Element():
                    pass
                case ir.Assign(_, target) | ir.Evaluate(ir.Update(_, target)):
                    self._add_store(target)
                case ir.For():
                    for step in node.steps:
                        if isinstance(step, ir.Update):
                            self._add_store(step.target)
                case ir.Declare():
                    self.locals.append(node.variable)
                    if isinstance(node.value, ir.Allocate):
                        self.storage.add(node.variable)
                case ir.DeclareConstant(constant):
                    self.locals.append(constant)
                    self._add(constant.definition or ir.Block(()))
                case ir.ConstantName():
                    self.constants[node.constant] = None
                case ir.Intrinsic():
                    self.builtins[node.builtin] = None
                case ir.Call(_, symbol) | ir.GlobalName(_, symbol) | ir.ChildLaunch(_, symbol):
                    self.symbols[symbol] = None
                    self.launches_kernels |= isinstance(node, ir.ChildLaunch)
                case ir.InlineCode():
                    self.inline_words.update(words := words_of(node))
                    self.headers.update(_HEADERS[word] for word in words if word in _HEADERS)
                case ir.Print():
                    self.headers.add(_HEADERS["printf"])
                case ir.Assert() | ir.Trap() if isinstance(node, ir.Assert) or node.message:
                    self.headers.add(_HEADERS["assert"])

    def _add_store(self, place: ir.Expr) -> None:
        """Counts a store into a variable's own bytes. Such a mention does not count as reading the variable."""
        while isinstance(place, ir.Member | ir.Element):
            if isinstance(place, ir.Member):
                place = place.struct
            elif self._is_inline(place.array):
                place = place.array
            else:
                return
        if isinstance(place, ir.Name) and not place.variable.by_reference:
            self._stores[place.variable] += 1

    def _is_inline(self, array: ir.Expr) -> bool:
        if isinstance(array, ir.Member):
            return array.field.inline_length is not None
        return isinstance(array, ir.Name) and array.variable in self.storage


class Scopes:
    """Names locals so that none hides a name in use. In a clash, a temporary is renamed, not the author's local."""

    def __init__(self, mentions: Mentions, names: Names) -> None:
        self.names: dict[Local, str] = {}
        self.visible: set[str] = set()
        own = set(mentions.locals)
        outer = [*mentions.symbols, *[constant for constant in mentions.constants if constant not in own]]
        self._outer = {names.own(item) for item in outer} | {row.cuda for row in mentions.builtins}
        self._everywhere = names.everywhere
        self._authors = {identifier(local.name) for local in own if not _is_ours(local)}
        # The author's own CUDA may use an array's hidden lengths, and may declare names of its own.
        self._authors |= {word for word in mentions.inline_words if not LENGTH_SUFFIX.search(word)}
        self._declared: list[tuple[str, str]] = []
        self._numbers: Counter[str] = Counter()

    def declare(self, local: Local) -> str:
        wanted, reserved = identifier(local.name), reserved_everywhere()
        is_reserved = wanted in reserved or wanted in self._outer or wanted in self._everywhere
        for name in candidates(wanted, is_reserved, first_number=max(2, self._numbers[wanted])):
            if name in reserved or name in self._outer or name in self._everywhere or name in self.visible:
                continue
            if name not in self._authors or (name == wanted and not _is_ours(local)):
                break
        self.names[local] = name
        self.visible.add(name)
        self._declared.append((wanted, name))
        self._numbers[wanted] += 1
        return name

    @contextmanager
    def nested(self) -> Iterator[None]:
        outer_count = len(self._declared)
        yield
        for wanted, name in self._declared[outer_count:]:
            self.visible.remove(name)
            self._numbers[wanted] -= 1
        del self._declared[outer_count:]


def _is_ours(local: Local) -> bool:
    return isinstance(local, Variable) and local.is_temporary
