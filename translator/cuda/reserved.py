"""The names that C++, CUDA's headers and our helpers reserve, and how any name becomes a C++ identifier."""

import re
import unicodedata
from functools import cache

from translator.support.packaged import packaged_text

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
    compl concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int
    long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
    this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile
    wchar_t while xor xor_eq
"""
# What the generated code mentions without the source having asked for it.
_OURS = """
    threadIdx blockIdx blockDim gridDim dim3 printf fmod fmodf cudaStream_t cudaError_t cudaGetLastError size_t cs2cu
    wrapping wrapping_post_increment wrapping_post_decrement
    to_int to_uint to_long to_ulong Array1D Array2D Array3D Array4D
    float_infinity double_infinity float_nan double_nan float_positive_nan double_positive_nan
"""
_CYRILLIC = dict(
    zip(
        map(chr, range(0x430, 0x450)),
        "a,b,v,g,d,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya".split(","),  # noqa: SIM905
        strict=True,
    )
)
_LATIN = {"ß": "ss", "æ": "ae", "ø": "o", "œ": "oe", "đ": "d", "ł": "l", "þ": "th", "\u0131": "i"}


@cache
def _listed(name: str) -> frozenset[str]:
    _, names = packaged_text("translator.templates", f"cuda/{name}.txt").split("\n", 1)
    return frozenset(names.split())


@cache
def reserved_everywhere() -> frozenset[str]:
    return frozenset((_KEYWORDS + _OURS).split()) | _listed("header_macros")


@cache
def reserved_for_functions() -> frozenset[str]:
    return reserved_everywhere() | _listed("header_calls")


@cache
def reserved_globally() -> frozenset[str]:
    return reserved_for_functions() | _listed("header_globals")


def identifier(name: str) -> str:
    """The name in ASCII, which NVRTC insists on, and without the prefixes that belong to the compiler."""
    if not name.isascii():
        name = "".join(map(_in_ascii, unicodedata.normalize("NFKD", name)))
    if name.isidentifier() and name[0] != "_":
        return name
    name = re.sub(r"\W+", "_", name)
    if re.match("_[_A-Z]", name):
        name = name.lstrip("_") + "_"
    return name if name.isidentifier() else f"v{name}"


def _in_ascii(character: str) -> str:
    if character.isascii():
        return character
    if unicodedata.combining(character):
        return ""
    lower = character.lower()
    greek = re.fullmatch(r"GREEK \w+ LETTER (?:FINAL )?(\w+)", unicodedata.name(character, ""))
    spelt = greek[1].lower().replace("lamda", "lambda") if greek else _CYRILLIC.get(lower, _LATIN.get(lower))
    if spelt is None:
        return f"u{ord(character):04x}"
    return spelt if character == lower else spelt.capitalize()
