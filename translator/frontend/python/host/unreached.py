"""Reports GPU code that is not translated, so that nothing is left out without a word."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from translator.frontend.python.host.outline import (
    Assignment,
    Definition,
    Import,
    Scope,
    bound_names,
    split_at,
    targets_end,
    text_at,
)
from translator.frontend.python.syntax.lexer import Line, Token
from translator.ir.source import Span
from translator.support.codes.python import PythonCode
from translator.support.diagnostics import Diagnostic

_POSITIONS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_GRIDS = ("grid", "gridsize")


def ufunc_decorator(definition: Definition) -> str:
    """`@vectorize` or `@guvectorize`, if the function has either."""
    words = [token.text for line in definition.decorators for token in line.tokens if not token.depth]
    return next((f"@{word}" for word in words if word in ("vectorize", "guvectorize")), "")


def gpu_ufuncs(module: Scope, code: PythonCode) -> Iterator[Diagnostic]:
    """Finds each `vectorize` and `guvectorize` whose target may be the GPU."""
    for word in ("vectorize", "guvectorize"):
        for scope, tokens, at in module.mentions.get(word, ()):
            targets = [text_at(tokens, i + 2) for i in range(at, len(tokens)) if tokens[i].text == "target"]
            if text_at(tokens, at + 1) == "(" and targets and targets[0].strip("'\"") not in ("cpu", "parallel"):
                help = "write a @cuda.jit kernel that computes one element in each thread"
                yield code.at(scope.span(tokens[at]), f"@{word} is not supported, and is not translated", help)


def unreached_functions(modules: Sequence[Scope], files: Sequence[Scope], kernels: set[Scope]) -> Iterator[Diagnostic]:
    """Finds the functions of `modules` that ask for a thread's position, and that no kernel names or leads to."""
    candidates = [
        (each, word) for each in _definitions(modules) if (word := _position_used(each.inner) or _own_jit(each))
    ]
    candidates = [(each, word) for each, word in candidates if kernels.isdisjoint(each.inner.visible())]
    lambdas = list(_lambdas_with_positions(modules))
    reached = _names_reached(files, kernels) if candidates or lambdas else set()
    for definition, word in candidates:
        # A helper may share its name with one that is reached, but only the helpers in sight can be meant.
        is_in_sight = not definition.scope.parent or definition.scope.is_class
        is_in_sight |= any(definition.scope in kernel.visible() for kernel in kernels)
        is_inner = definition.scope.name in reached and not definition.scope.is_class
        if not (is_inner or (is_in_sight and definition.span.text in reached)):
            yield _not_reached(f"'{definition.span.text}'", definition.span, word)
    for span, names, word in lambdas:
        if reached.isdisjoint(names):
            yield _not_reached("this lambda", span, word)


def _not_reached(what: str, span: Span, word: str) -> Diagnostic:
    message = f"{what} uses {word}, but it is not translated: no kernel that we found calls it"
    help = "if a decorator or a function of yours makes it a kernel, run the program with `cs2cu capture`"
    return PythonCode.NOT_REACHED.at(span, message, help)


def _lambdas_with_positions(modules: Sequence[Scope]) -> Iterator[tuple[Span, list[str], str]]:
    """Each comes with the names that its statement assigns. One in a function counts as part of that function."""
    for scope, tokens, at in [mention for module in modules for mention in module.mentions.get("lambda", ())]:
        is_in_function = any(each.parent and not each.is_class for each in scope.visible())
        if not is_in_function and (word := _position_among(scope, _lambda_body(tokens, at))):
            yield scope.span(tokens[at]), [name.text for name in bound_names(tokens[: targets_end(tokens)])], word


def _lambda_body(tokens: list[Token], at: int) -> list[Token]:
    depth = tokens[at].depth
    inside = list(takewhile(lambda token: token.depth >= depth, tokens[at:]))
    after_colon = [token for part in split_at(inside, ":", depth)[1:] for token in part]
    return split_at(after_colon, ",", depth)[0]


def _definitions(modules: Sequence[Scope]) -> list[Definition]:
    scopes = [scope for module in modules for scope in module.all_scopes()]
    bindings = [binding for scope in scopes for own in scope.bindings.values() for binding in own]
    return [binding for binding in bindings if isinstance(binding, Definition) and not binding.inner.is_class]


def _position_used(function: Scope) -> str:
    return next((word for line in function.lines if (word := _position_among(function, line.tokens))), "")


def _position_among(scope: Scope, tokens: list[Token]) -> str:
    for at in [at for at in range(len(tokens)) if text_at(tokens, at + 1) != "="]:
        if word := _position_at(scope, tokens, at) or _position_behind(scope, tokens, at):
            return f"cuda.{word}" if word in _GRIDS else word
    return ""


def _position_at(scope: Scope, tokens: list[Token], at: int) -> str:
    """The token's text, if it is CUDA's own name for a position."""
    word = tokens[at].text
    if word in _POSITIONS and text_at(tokens, at + 1) == "." and text_at(tokens, at + 2) in ("x", "y", "z"):
        return word
    if word not in _POSITIONS + _GRIDS:
        return ""
    return word if _is_cudas(scope, tokens[at - 2].text if text_at(tokens, at - 1) == "." else word) else ""


def _position_behind(scope: Scope, tokens: list[Token], at: int) -> str:
    """The position for which the token is another name, by `import ... as` or as in `tid = cuda.threadIdx`."""
    name = tokens[at].text
    if text_at(tokens, at - 1) == "." or not (owner := scope.owner(name)):
        return ""
    for binding in owner.bindings.get(name, ()):
        if isinstance(binding, Import) and binding.member in _POSITIONS + _GRIDS and "cuda" in binding.module:
            return binding.member
        if isinstance(binding, Assignment):
            assigned = binding.line.tokens
            if word := _position_at(owner, assigned, len(assigned) - 1):
                return word
    return ""


def _own_jit(definition: Definition) -> str:
    """A decorator of this file that calls `cuda.jit`."""
    for name in [text_at(line.tokens, 1) for line in definition.decorators]:
        for binding in (definition.scope.owner(name) or definition.scope).bindings.get(name, ()):
            scopes = binding.inner.all_scopes() if isinstance(binding, Definition) else []
            if {"cuda", "jit"} <= _names_in(line for scope in scopes for line in scope.lines):
                return f"@{name}"
    return ""


def _is_cudas(scope: Scope, name: str) -> bool:
    """Tells `cuda.grid(1)`, however it is imported, from a plot's `grid(True)`."""
    imports = (scope.owner(name) or scope).bindings.get(name) or scope.module.star_imports * (name in _GRIDS)
    return name == "cuda" or any(
        isinstance(each, Import) and "cuda" in f"{each.module}.{each.member}" for each in imports
    )


def _names_reached(files: Sequence[Scope], kernels: set[Scope]) -> set[str]:
    """Goes by names alone, since a kernel that has no types yet, or has an error, is not lowered."""
    leads_to: dict[str, set[str]] = {}
    for scope in [scope for file in files for scope in file.all_scopes()]:
        for name, bindings in scope.bindings.items():
            for binding in bindings:
                if isinstance(binding, Definition):
                    leads_to.setdefault(name, set()).update(_names_in([binding.line, *binding.inner.lines]))
                    for line in binding.decorators:
                        if any(token.text == "overload" for token in line.tokens):
                            for overloaded in _names_in([line]):
                                leads_to.setdefault(overloaded, set()).add(name)
                elif isinstance(binding, Assignment) and any(scope in kernel.visible()[1:] for kernel in kernels):
                    leads_to.setdefault(name, set()).update(_names_in([binding.line]))
                elif isinstance(binding, Import) and binding.member:
                    leads_to.setdefault(name, set()).add(binding.member)
    reached: set[str] = set()
    pending = [name for kernel in kernels for name in _names_in(kernel.lines) if name not in kernel.bindings]
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            pending += leads_to.get(name, ())
    return reached


def _names_in(lines: Iterable[Line]) -> set[str]:
    return {token.text for line in lines for token in line.tokens if token.kind == "NAME"}
