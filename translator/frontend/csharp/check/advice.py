"""Words the refusals that depend on what the author was trying to do, so that the help fits the case."""

from __future__ import annotations

from translator.frontend.csharp import types as cs
from translator.frontend.csharp.check.context import Context
from translator.frontend.csharp.check.values import Value
from translator.frontend.csharp.refusals import quoted
from translator.frontend.csharp.syntax import nodes as syntax
from translator.ir.source import Span
from translator.support.codes.csharp import CSharpCode
from translator.support.diagnostics import Diagnostic, TranslationError

_NO_TYPES = "types are fixed at translation time; use a generic method, or a field that tells the kinds apart"
_INSTEAD = {
    "lambda": "leave out `async`, and any attribute, default value, `params` or `scoped`",
    "`delegate`": "write a lambda with its parameters",
    "query": "write a loop over the array",
    "`as`": _NO_TYPES,
    "`typeof`": _NO_TYPES,
    "`await`": "a GPU has no tasks to wait for; call the method directly",
    "list pattern": "test `Length`, and then the elements",
    "spread": "make an array of a constant size, and use `Array.Copy`",
    "anonymous": "use a tuple or a struct",
    "`u8`": "write the bytes as a `static readonly byte[]`",
    "interpolated": "device code cannot make new strings; write it inside `Console.WriteLine`",
    "range": "write the range inside `array.AsSpan(...)` or `span[...]`; a range of an array or a string makes a copy",
}

_THREAD_MEMBERS = {
    **{name: name for name in ("threadIdx", "blockIdx", "blockDim", "gridDim", "warpSize")},
    **{name: f"{name}(axis)" for name in ("get_global_id", "get_local_id", "get_group_id", "get_local_size")},
    **dict.fromkeys(("__syncthreads", "syncthreads", "SyncThreads", "barrier"), "SyncThreads()"),
    **dict.fromkeys(("__syncthreads_count", "SyncThreadsCount"), "SyncThreadsCount(condition)"),
    **dict.fromkeys(("__shared__", "AllocateShared"), 'AllocateShared<float>("name", size)'),
    **{f"__{name.lower()}{end}": f"{name}(condition)" for name in ("Any", "All", "Ballot") for end in ("", "_sync")},
}
_C_FUNCTIONS = {"printf": "Console.WriteLine", "assert": "Debug.Assert", "__threadfence": "Interlocked.MemoryBarrier"}
_C_MATHS = {"fabs": "Abs", "fmin": "Min", "fmax": "Max", "ceil": "Ceiling", "trunc": "Truncate"}
_C_MATHS |= {
    name: name.title() for name in ("sqrt", "sin", "cos", "tan", "atan2", "exp", "log", "pow", "floor", "tanh")
}
_C_FUNCTIONS |= {name: f"Math.{name.title()}" for name in ("min", "max", "abs")}
_C_FUNCTIONS |= {name: f"Math.{ours}" for name, ours in _C_MATHS.items()}
_C_FUNCTIONS |= {f"{name}f": f"MathF.{ours}" for name, ours in _C_MATHS.items()}


def unsupported(node: syntax.Expression) -> TranslationError:
    match node:
        case syntax.UnsupportedExpression():
            what = node.what
        case syntax.TypeOperator():
            what = f"`{node.keyword}`"
        case syntax.InterpolatedString():
            what = "an interpolated string, other than as what is printed,"
        case syntax.Range():
            what = "a range, other than of a span,"
        case _:
            message = f"{quoted(node.span)}, in this place, is not supported in device code"
            return CSharpCode.UNSUPPORTED.refusal(node.span, message, "move it to a statement of its own")
    help = next((help for word, help in _INSTEAD.items() if word in what), "use loops, structs and static methods")
    return CSharpCode.UNSUPPORTED.refusal(node.span, f"{what} is not supported in device code", help)


def field_is_a_keyword(span: Span) -> Diagnostic:
    message = "`field` is taken for the member of that name, but C# 14 takes it for the property's own storage"
    return CSharpCode.FIELD_IS_A_KEYWORD.at(span, message, "write `@field`, which is the member in every version of C#")


def for_cuda_name(context: Context, name: str) -> str:
    """Says how C# spells a name from CUDA C, or returns ''."""
    if name in _C_FUNCTIONS:
        return f"write `{_C_FUNCTIONS[name]}`"
    is_atomic = name.startswith("atomic") and name[6:7].isupper()
    if name not in _THREAD_MEMBERS and not is_atomic:
        return ""
    threads = [
        local_name
        for scope in context.scope.outward()
        for local_name, local in scope.names.items()
        if isinstance(local, Value) and cs.is_thread(local.type)
    ]
    member = f"{name}(ref ...)" if is_atomic else _THREAD_MEMBERS[name]
    help = (
        f"write `{threads[0]}.{member}`"
        if threads
        else f"add a parameter `GThread thread`, and write `thread.{member}`"
    )
    return help + (", with `using Cudafy.Atomics;`" if is_atomic else "")


def for_thread_member(name: str) -> str:
    return f"write `{_THREAD_MEMBERS[name]}`" if name in _THREAD_MEMBERS else ""
