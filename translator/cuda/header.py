"""Prints the header through which plain C++ uses a .cu: its launchers, its setters and the types that they take."""

import re

from translator.cuda.context import Context
from translator.cuda.emit import helper_pieces, own_type_pieces
from translator.cuda.lines import wrapped
from translator.cuda.parts import Part, guarded, sections_of_parts, with_guards
from translator.cuda.pieces import Piece, Pieces, Sections, needed, texts_of, words_in
from translator.cuda.signatures import Signature
from translator.cuda.structs import StructPrinter, commented
from translator.cuda.text import comment_lines
from translator.ir import nodes as ir
from translator.ir.depth import with_deep_stack
from translator.ir.scalars import scalar_name
from translator.ir.symbols import Constant
from translator.ir.types import EnumType, StructType
from translator.support.templating import render

_CALL = re.compile(r"^constexpr .*?=.*\w\(", re.MULTILINE | re.DOTALL)


@with_deep_stack
def header_texts(pieces: Pieces, parts: list[Part]) -> list[str]:
    """One header for each part. Any of them may be included together."""
    context, host = pieces.context, _host_sections(pieces)
    selections, functions = [], []
    for part, sections in zip(parts, sections_of_parts(pieces, parts), strict=True):
        subjects = {piece.subject for each in sections.values() for piece in each}
        own = [(k.comment, pieces.launchers[k].signature) for k in part.kernels if k in pieces.launchers]
        own += [(symbol.comment, setter.signature) for symbol, setter in pieces.setters.items() if symbol in subjects]
        roots = [subject for subject in subjects if isinstance(subject, Constant | EnumType)]
        selections.append(needed(host, roots, [word for _, each in own for word in _type_words(each)]))
        functions.append(own)

    return [
        render(
            "cuda/header.h.j2",
            comment=comment_lines(part.comment),
            **texts_of(once),
            declared_types=_declared_types(context, sections),
            exported=[_declaration("", signature, "CS2CU_API") for _, signature in own],
            functions=[_declaration(comment, signature) for comment, signature in own],
        )
        for part, sections, once, own in zip(parts, selections, with_guards(selections), functions, strict=True)
    ]


def _host_sections(pieces: Pieces) -> Sections:
    """The pieces as a host compiler needs them, with no device code."""
    context, sections = pieces.context, pieces.sections
    structs = StructPrinter(context, has_methods=False)
    constants = [_host_constant(context, piece) for piece in sections["constants"]]
    externals = [item for item in context.module.externals if isinstance(item, StructType)]
    return {
        "includes": [piece for piece in sections["includes"] if piece.subject in externals],
        # The headers of other translations define the same templates.
        "arrays": [guarded(piece, f"CS2CU_{piece.subject}") for piece in own_type_pieces(context)],
        "helpers": [piece for piece in helper_pieces(context) if "__device__" not in piece.text],
        "enums": sections["enums"],
        "constants": constants,
        "forward_structs": [Piece(each, f"struct {context.names.own(each)};") for each in structs.forward],
        "structs": [Piece(each, text, (context.names.own(each),)) for each, text in structs.definitions.items()],
    }


def _host_constant(context: Context, piece: Piece) -> Piece:
    """A constant whose definition calls a device function is given by its value."""
    constant = piece.subject
    assert isinstance(constant, Constant)
    if not _CALL.search(piece.text):
        return piece
    value = context.literals.print(ir.Literal(constant.type, constant.value)).text
    line = f"constexpr {context.names.type(constant.type)} {context.names.own(constant)} = {value};"
    return Piece(constant, "\n".join(commented(constant.comment, [line])))


def _type_words(signature: Signature) -> list[str]:
    return [word for parameter in signature.parameters for word in words_in(parameter.type)]


def _declared_types(context: Context, sections: Sections) -> list[str]:
    """Declarations that the .cu's own definitions may follow."""
    lines = [
        "namespace cs2cu { struct half; }" if name == "half" else f"template <typename T> struct {name};"
        for name in [piece.names[0] for piece in sections["arrays"]]
    ]
    for piece in [*sections["includes"], *sections["enums"], *sections["structs"]]:
        match piece.subject:
            case EnumType() as enum:
                lines.append(f"enum {context.names.own(enum)} : {scalar_name(enum)};")
            case StructType(external=external) if external and (external.include or "<").startswith("<"):
                lines += [f"#include {external.include}"] if external.include else []
            case StructType() as struct:
                lines.append(f"struct {context.names.own(struct)};")
    return list(dict.fromkeys(lines))


def _declaration(comment: str, signature: Signature, macro: str = "") -> str:
    marked = signature._replace(specifiers=f"{signature.specifiers} {macro}".rstrip())
    return "\n".join(commented(comment, wrapped(f"{marked.text};")))
