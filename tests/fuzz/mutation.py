"""Valid sources with a few seeded slips in them."""

import random
import re

_PIECE = re.compile(r"\s+|[\w.]+|.")
_STRAYS = [
    *[
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "<",
        ">",
        ";",
        ",",
        ".",
        ":",
        "?",
        "=",
        "=>",
        "::",
        "?.",
        "..",
        "*",
        "&",
        "-",
        "++",
        "!",
        "~",
        '"',
        "'",
        "@",
        "$",
        "#",
        "\\",
        "/*",
        "*/",
        "//",
        '"""',
        '$"',
        '$"{',
        '@"',
        ">>=",
        "??",
        "0",
        "1.5",
        "1e999",
        "0x",
        "1UL",
    ],
    *[
        "if",
        "else",
        "for",
        "foreach",
        "in",
        "case",
        "default",
        "switch",
        "goto",
        "return",
        "new",
        "ref",
        "out",
        "is",
        "as",
        "not",
        "or",
        "when",
        "with",
        "var",
        "int",
        "void",
    ],
    *[
        "this",
        "null",
        "const",
        "static",
        "struct",
        "enum",
        "class",
        "operator",
        "using",
        "try",
        "delegate",
        "typeof",
        "sizeof",
        "stackalloc",
        "fixed",
        "_",
    ],
    *["\n#if A\n", "\n#else\n", "\n#endif\n", "[Cudafy]", "\0", "\ufeff", "é", "\u2028", "2147483648"],
]


def mutated(text: str, seed: int) -> str:
    chance = random.Random(seed)
    pieces = _PIECE.findall(text)
    for _ in range(chance.choice([1, 1, 1, 2, 4])):
        places = [index for index, piece in enumerate(pieces) if not piece.isspace()]
        if not places:
            break
        here, there = chance.choice(places), chance.choice(places)
        like = [piece for piece in pieces if piece[0].isalnum() == pieces[here][0].isalnum() and not piece.isspace()]
        match chance.randrange(8):
            case 0:
                del pieces[here : here + chance.choice([1, 1, 2, 5, len(pieces)])]
            case 1:
                pieces[here:here] = [" ", chance.choice(_STRAYS), " "]
            case 2:
                pieces[here] = chance.choice(_STRAYS)
            case 3:
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case 4:
                pieces[here:here] = pieces[there : there + chance.randrange(1, 20)]
            case _:  # A word for a word, or a sign for a sign, often parses, and so reaches the checker.
                pieces[here] = chance.choice(like)
    return "".join(pieces)
