"""The state that all the printers of one .cu share: the lowered module, the chosen names and the helpers."""

from translator.cuda.helpers import Helpers
from translator.cuda.literals import Literals
from translator.cuda.lower.module import LoweredModule
from translator.cuda.namer import Names
from translator.cuda.scopes import Mentions
from translator.ir import nodes as ir
from translator.ir.symbols import Constant, Global, Module, Variable
from translator.ir.walk import walk


class Context:
    def __init__(self, module: Module, *, line_directives: bool, strict_float: bool) -> None:
        self.module = LoweredModule(module, strict_float=strict_float)
        self.line_directives = line_directives
        self.strict_float = strict_float
        self.mentions = {function: Mentions(function) for function in self.module.reach.functions}
        self.inline_words = {word for mentions in self.mentions.values() for word in mentions.inline_words}
        self.helpers = Helpers()
        for mentions in self.mentions.values():
            for row in mentions.builtins:
                self.helpers.add_builtin(row)
        self.constants = self._file_constants()
        self.names = Names(self.module, self.constants, self.helpers.function_names, self._local_names())
        self.literals = Literals(self.names, self.helpers)

    def is_const(self, item: Variable | Global) -> bool:
        return item in self.module.const and not (isinstance(item, Global) and item.host_writable)

    def _local_names(self) -> set[str]:
        return {local.name for mentions in self.mentions.values() for local in mentions.locals}

    def _file_constants(self) -> dict[Constant, None]:
        """The constants to define at file scope: those used outside their declaring function, and their parts."""
        needed: set[Constant] = set()
        for mentions in self.mentions.values():
            needed |= mentions.constants.keys() - set(mentions.locals)
        for constant in reversed(self.module.reach.constants):
            if constant in needed and constant.definition:
                needed.update(node.constant for node in walk(constant.definition) if isinstance(node, ir.ConstantName))
        return {constant: None for constant in self.module.reach.constants if constant in needed}
