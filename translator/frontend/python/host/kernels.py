"""Finds the kernels of a file, at any depth of its functions and classes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from translator.frontend.python.host.constants import Host
from translator.frontend.python.host.outline import Assignment, Binding, Definition, Scope, text_at
from translator.frontend.python.host.symbols import SourceFunction
from translator.frontend.python.syntax import nodes as py
from translator.frontend.python.syntax.lexer import Line
from translator.frontend.python.syntax.parser import parse_expression
from translator.ir.source import Span
from translator.support.diagnostics import TranslationError


@dataclass(frozen=True, slots=True)
class FoundKernel:
    """If the kernel's decorator cannot be evaluated, `function` holds the error."""

    name: str
    scope: Scope
    span: Span
    function: SourceFunction | TranslationError
    definition: Definition
    without_options: SourceFunction | None = None
    """The kernel as it is if only the arguments of its decorator cannot be evaluated, and a signature is given."""


def find_kernels(host: Host, module: Scope) -> list[FoundKernel]:
    """Returns the kernels in source order. Some may prove to be device functions that omit `device=True`."""
    bindings = [binding for scope in module.all_scopes() for own in scope.bindings.values() for binding in own]
    found = [kernel for binding in bindings for kernel in _kernel_of(host, binding)]
    return sorted(found, key=lambda kernel: kernel.span.start)


def _kernel_of(host: Host, binding: Binding) -> Iterator[FoundKernel]:
    name, scope = binding.span.text, binding.scope
    function: object = None
    try:
        if isinstance(binding, Definition) and not binding.inner.is_class:
            function = host.function(binding)
        elif isinstance(binding, Assignment) and _calls_jit(host, binding):
            function = host.evaluate(scope, parse_expression(scope.source, binding.line.tokens[2:]))
    except TranslationError as error:
        # A device function whose decorator cannot be read says so where it is called.
        if isinstance(binding, Definition) and not any(
            _is_for_device(host, scope, line) for line in binding.decorators
        ):
            innermost = binding.decorators[-1].tokens
            jit = host.callee(scope, innermost[1:])
            is_plain = not any(token.text in ("debug", "device", "locals") for token in innermost)
            bare = SourceFunction(binding, jit) if jit and is_plain else None
            yield FoundKernel(name, scope, binding.span, error, binding, bare)
    if isinstance(function, SourceFunction) and function.jit and not function.jit.is_device:
        yield FoundKernel(name, scope, binding.span, function, function.definition)


def _is_for_device(host: Host, scope: Scope, decorator: Line) -> bool:
    jit = host.callee(scope, decorator.tokens[1:])
    return jit is not None and (jit.is_device or "device=True" in "".join(token.text for token in decorator.tokens))


def _calls_jit(host: Host, assignment: Assignment) -> bool:
    """Whether the assignment has the form `kernel = cuda.jit(function)`."""
    tokens = assignment.line.tokens
    is_call = text_at(tokens, 1) == "=" and tokens[-1].text == ")"
    mentions_jit = any("jit" in token.text for token in tokens[2:7])
    return is_call and mentions_jit and bool(host.callee(assignment.scope, tokens[2:]))


def uses_of(kernel: FoundKernel) -> set[str]:
    """The tokens that follow its name in the file: `(` where it is called, `[` or `.` where it is launched."""
    return {
        text_at(tokens, at + 1)
        for scope, tokens, at in kernel.scope.module.mentions.get(kernel.name, ())
        if text_at(tokens, at - 1) not in ("def", ".") and scope.owner(kernel.name) is kernel.scope
    }


def file_comment(module: Scope) -> str:
    """The comments and the docstring at the head of a file."""
    if not module.lines:
        return ""
    first = module.lines[0]
    comments = first.before
    if first.tokens[0].text in ("@", "def") or text_at(first.tokens, 1) == "=":
        comments = comments[: max((at for at, token in enumerate(comments) if token.kind == "BLANK"), default=0)]
    parts = ["\n".join(token.text for token in comments).strip("\n")]
    if all(token.kind == "STRING" for token in first.tokens):
        with suppress(TranslationError):
            if isinstance(docstring := parse_expression(module.source, first.tokens), py.Literal):
                parts.append(py.clean_docstring(str(docstring.value)))
    return "\n\n".join(part for part in parts if part)
