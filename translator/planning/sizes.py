"""Names and recognises the sizes that a variant may be specialised to, such as a radius or a dimension."""

from collections.abc import Sequence
from typing import TypeAlias

from translator.ir import abi, plan
from translator.ir.symbols import Function

Size: TypeAlias = plan.Argument | plan.ArrayExtent
Sizes: TypeAlias = tuple[tuple[Size, int], ...]

LARGEST_SMALL_SIZE = 512


def if_small(value: int) -> int:
    """0 stands for every value that is not worth a variant of its own."""
    return value if 1 <= value <= LARGEST_SMALL_SIZE else 0


def small_ones(sizes: Sequence[Size], values: Sequence[int]) -> Sizes:
    return tuple((size, value) for size, value in zip(sizes, values, strict=True) if if_small(value))


def size_name(function: Function, size: Size) -> str:
    """`function` is the kernel with its fields apart."""
    name = function.parameters[size.parameter].name
    return abi.length_name(name, size.axis) if isinstance(size, plan.ArrayExtent) else name


def is_specialised(variant: plan.Variant, sizes: Sizes) -> bool:
    terms = [condition.term for condition in variant.conditions if isinstance(condition, plan.Holds)]
    equal = [{term.left, term.right} for term in terms if isinstance(term, plan.Apply) and term.op is plan.TermOp.EQUAL]
    return any({size, value} in equal for size, value in sizes)
