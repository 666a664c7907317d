"""Steers round two bugs in CUDA's assembler before 13.4.

- From sm_90 on, it fuses `max(min(x, k), 0) == k` into one instruction, whose answer is wrong.
- It does not wrap the 16-bit negation or absolute value of -32768 before widening it.

The driver's own assembler does the same, so PTX is mended whatever it was made for.
"""

import re

FIXED_IN = (13, 4)
_FIRST_TO_FUSE_CLAMPS = 90

_EXTREME = re.compile(r"\b(?:min|max)\.s32\s+(%\w+),")
_EQUALITY = re.compile(r"\bsetp\.(?:eq|ne)\.[sub]32\s+%\w+, ([^,;]+), ([^,;]+);")
_AT_LEAST_ZERO = re.compile(r"^\tmax\.s32\s+(%\w+), (%\w+), 0;", re.MULTILINE)
_SHORT_SIGN_CHANGE = re.compile(r"^\t(neg|abs)\.s16\s+(%\w+), (%\w+);", re.MULTILINE)
_THROUGH_32_BITS = r"\t{ .reg .b32 wide; cvt.s32.s16 wide, \3; \1.s32 wide, wide; cvt.u16.u32 \2, wide; }"
_FUNCTION_END = "\n}\n"


def is_at_risk(ptx: str, architecture: int) -> bool:
    has_clamp = architecture >= _FIRST_TO_FUSE_CLAMPS and _mend_clamps(ptx) != ptx
    return has_clamp or _SHORT_SIGN_CHANGE.search(ptx) is not None


def mend(ptx: str) -> str:
    return _SHORT_SIGN_CHANGE.sub(_THROUGH_32_BITS, _mend_clamps(ptx))


def _mend_clamps(ptx: str) -> str:
    """Rewrites each affected `max` with a sign mask, which the assembler does not fuse."""
    return _FUNCTION_END.join(_mend_function(text) for text in ptx.split(_FUNCTION_END))


def _mend_function(text: str) -> str:
    extremes = set(_EXTREME.findall(text))
    compared = {operand for operands in _EQUALITY.findall(text) for operand in operands}

    def respell(match: re.Match[str]) -> str:
        result, value = match.groups()
        if result not in compared or value not in extremes:
            return match[0]
        return (
            f"\t{{ .reg .b32 keep; shr.s32 keep, {value}, 31; not.b32 keep, keep; and.b32 {result}, {value}, keep; }}"
        )

    return _AT_LEAST_ZERO.sub(respell, text)
