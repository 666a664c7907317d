"""Lets a test or a debugger see the IR after each pass. The test suite validates it in this way."""

from collections.abc import Callable

from translator.ir.symbols import Module

observers: list[Callable[[str, Module], None]] = []
"""Each is called with the name of the pass that has just run, and with its result."""


def after_pass(name: str, module: Module) -> None:
    for observer in observers:
        observer(name, module)
