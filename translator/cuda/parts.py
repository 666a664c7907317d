"""Splits one translation into several .cu files, which compile alone, and link or are included together.

The pieces are printed once, so a name means the same in every file. A piece that several files need stands in each,
behind one guard. Constant memory is the exception to having one definition: only `-rdc` lets files share it, so without
that flag each file has a copy, and the setter sets them all.
"""

from collections import Counter
from typing import NamedTuple
from zlib import crc32

from translator.cuda.functions import FunctionPrinter
from translator.cuda.lines import wrapped
from translator.cuda.pieces import File, Piece, Pieces, Sections, needed, words_in
from translator.ir.depth import with_deep_stack
from translator.ir.symbols import Function, Global
from translator.support.codes.cuda import CudaCode
from translator.support.diagnostics import Diagnostic

_REPEATABLE = ("c_headers", "forward_structs", "prototypes")


class Part(NamedTuple):
    """The kernels of one file. `scope` is their class."""

    scope: str
    kernels: list[Function]
    comment: str


@with_deep_stack
def part_texts(pieces: Pieces, parts: list[Part]) -> list[str]:
    selections = sections_of_parts(pieces, parts)
    users = _users_of_constant_memory(pieces, selections)
    shared = {symbol for symbol, numbers in users.items() if len(numbers) > 1}
    selections = with_guards([_with_shared_linkage(sections, shared) for sections in selections])
    launchers = [[pieces.launchers[kernel] for kernel in part.kernels if kernel in pieces.launchers] for part in parts]
    variants = pieces.context.module.source.variants
    is_tuned = [any(variants.get(kernel) for kernel in part.kernels) for part in parts]
    guard = _guard("launch_helpers", " ".join(sorted(pieces.host_helpers))) if sum(is_tuned) > 1 else ""
    return [
        File(
            part.comment,
            selections[number],
            launchers[number],
            [setter for symbol, setter in pieces.setters.items() if users[symbol][0] == number],
            pieces.host_helpers if is_tuned[number] else set(),
            guard,
            [setter for symbol, setter in pieces.setters.items() if symbol in shared and number in users[symbol]],
        ).text
        for number, part in enumerate(parts)
    ]


@with_deep_stack
def shared_memory_warnings(pieces: Pieces, parts: list[Part]) -> list[Diagnostic]:
    warnings = []
    for symbol, numbers in _users_of_constant_memory(pieces, sections_of_parts(pieces, parts)).items():
        if len(numbers) > 1:
            classes = " and ".join(parts[number].scope for number in numbers)
            message = f"unless they are compiled with -rdc, the files of {classes} each have a copy of `{symbol.name}`"
            help = f"set it with `{pieces.setters[symbol].signature.name}`, which sets every copy"
            warnings.append(CudaCode.CONSTANT_IN_SEVERAL_FILES.at(symbol.span, message, help))
    return warnings


def sections_of_parts(pieces: Pieces, parts: list[Part]) -> list[Sections]:
    """What each part needs. Constant memory goes with its class, or if nothing else has it, with the first part."""
    roots = [[symbol for symbol in pieces.setters if symbol.scope == part.scope] for part in parts]
    selections = [_sections_of(pieces, part, own) for part, own in zip(parts, roots, strict=True)]
    if unused := [symbol for symbol, users in _users_of_constant_memory(pieces, selections).items() if not users]:
        selections[0] = _sections_of(pieces, parts[0], roots[0] + unused)
    return selections


def with_guards(selections: list[Sections]) -> list[Sections]:
    """Puts `#ifndef` round each definition that stands in more than one file."""
    counts = Counter(text for each in selections for text in {p.text for pieces in each.values() for p in pieces})
    guards: dict[str, str] = {}

    def once(piece: Piece) -> Piece:
        if counts[piece.text] == 1 or piece.text.startswith("#ifndef"):
            return piece
        name = getattr(piece.subject, "name", "") or "".join(piece.names[:1])
        return guarded(piece, guards.setdefault(piece.text, _guard(name, piece.text)))

    return [
        {name: pieces if name in _REPEATABLE else list(map(once, pieces)) for name, pieces in sections.items()}
        for sections in selections
    ]


def guarded(piece: Piece, guard: str) -> Piece:
    return piece._replace(text=f"#ifndef {guard}\n#define {guard}\n{piece.text}\n#endif")


def _guard(name: str, text: str) -> str:
    """It depends on the text, so that two different definitions of one name still clash."""
    words = [word for word in words_in(name) if word.isascii()]
    return "_".join(["CS2CU", *words, f"{crc32(text.encode()):08X}"])


def _sections_of(pieces: Pieces, part: Part, constants: list[Global]) -> Sections:
    module = pieces.context.module
    own = [module.symbols.function(each) for kernel in part.kernels for each in module.source.candidates(kernel)]
    others = {module.symbols.function(kernel) for kernel in module.source.kernels} - set(own)
    # A kernel that this part only launches is defined in the file of its own class.
    defined = [piece for piece in pieces.sections["functions"] if piece.subject not in others]
    prototypes = [piece for piece in pieces.sections["prototypes"] if piece.subject not in others]
    prototypes += [
        Piece(piece.subject, "\n".join(wrapped(FunctionPrinter(pieces.context, piece.subject).prototype())))
        for piece in pieces.sections["functions"]
        if isinstance(piece.subject, Function) and piece.subject in others
    ]
    return needed({**pieces.sections, "functions": defined, "prototypes": prototypes}, [*own, *constants])


def _users_of_constant_memory(pieces: Pieces, selections: list[Sections]) -> dict[Global, list[int]]:
    held = [{piece.subject for piece in sections["globals"]} for sections in selections]
    return {symbol: [number for number, each in enumerate(held) if symbol in each] for symbol in pieces.setters}


def _with_shared_linkage(sections: Sections, shared: set[Global]) -> Sections:
    def marked(piece: Piece) -> Piece:
        lines = [f"CS2CU_ONE_COPY {line}" if line.startswith("__") else line for line in piece.text.split("\n")]
        return piece._replace(text="\n".join(lines)) if piece.subject in shared else piece

    return {**sections, "globals": list(map(marked, sections["globals"]))}
