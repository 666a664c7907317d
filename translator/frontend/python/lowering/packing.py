"""Packs a value of several leaves into one struct, for a function's result or an arm of a conditional.

return i, x   ->   return Tuple_int64_float32{i, x};
"""

from functools import cache

from translator.frontend.python.lowering.frame import Frame
from translator.frontend.python.lowering.values import Value, assemble, leaf_types
from translator.frontend.python.types import TupleType, type_name
from translator.ir import nodes as ir
from translator.ir.types import VOID, Field, StructType, Type


@cache
def packed_type(type: Type) -> Type:
    leaves = leaf_types(type)
    if len(leaves) < 2:
        return leaves[0][1] if leaves else VOID
    fields = [Field(f"item{suffix[1:]}" if suffix[1].isdigit() else suffix[1:], leaf) for suffix, leaf in leaves]
    name = "Strided"
    if isinstance(type, TupleType):
        items = [type_name(item) for item in type.items]
        is_short = all(item.isidentifier() for item in items) and (len(items) <= 3 or len(set(items)) == 1)
        name = "Tuple"
        if is_short:
            name += f"{len(items)}_{items[0]}" if len(set(items)) == 1 else "_" + "_".join(items)
    return StructType(name, type_name(type), fields)


def pack(frame: Frame, value: Value) -> ir.Expr | None:
    leaves = value.leaves()
    if len(leaves) < 2:
        return leaves[0] if leaves else None
    return ir.MakeStruct(packed_type(value.type), tuple(leaves), span=frame.span)


def unpack(frame: Frame, type: Type, packed: ir.Expr) -> Value:
    count = len(leaf_types(type))
    if count == 0:
        frame.evaluate(packed)
    if count < 2:
        return assemble(type, iter([packed]))
    assert isinstance(packed.type, StructType)
    whole = frame.once(packed, "result")
    return assemble(type, iter([ir.Member(part.type, whole, part, span=frame.span) for part in packed.type.fields]))
