import math
import struct

import numpy as np
import pytest

from translator.cuda.emit import emit
from translator.cuda.helpers import Helpers
from translator.cuda.printed import holds_all
from translator.ir import build, fold
from translator.ir import nodes as ir
from translator.ir.scalars import float_format, scalar_row
from translator.ir.symbols import Function, Module, Variable
from translator.ir.types import FLOAT32, INT8, SCALARS, ArrayType, Kind, Scalar
from translator.run.arguments.scalars import checked_scalar
from translator.run.backends.parameters import ParameterBuffer

HALF = Scalar("bfloat16", Kind.FLOAT, 16)


def storing(value):
    out = Variable("out", ArrayType(FLOAT32))
    store = build.assign(build.element(build.name(out), build.literal(0)), ir.Convert(FLOAT32, value))
    return Module([Function("Kernel", [out], body=ir.Block((store,)), is_kernel=True)])


@pytest.mark.parametrize("type", SCALARS.values(), ids=str)
def test_each_row_packs_as_numpy_does(type):
    value = fold.convert(-3, type)
    assert struct.pack("<" + scalar_row(type).struct_format, value) == np.dtype(type.dtype).type(value).tobytes()


@pytest.mark.parametrize("type", [type for type in SCALARS.values() if type.is_float], ids=str)
def test_each_float_format_agrees_with_numpy(type):
    format, limits = float_format(type), np.finfo(type.dtype)
    assert (format.significand_bits, format.smallest_normal) == (limits.nmant + 1, limits.smallest_normal)
    for kind, value in {"infinity": math.inf, "nan": -math.nan, "positive_nan": math.nan}.items():
        bits = np.array(value, type.dtype).view(f"uint{type.bits}")
        assert int(format.special_bits[kind].rstrip("uUL"), 16) == bits


READERS = {
    "fold": lambda: fold.convert(0.1, HALF),
    "widening": lambda: holds_all(HALF, INT8),
    "infinity": lambda: Helpers().special("infinity", HALF),
    "literal": lambda: emit(storing(ir.Literal(HALF, 0.5))),
    "name": lambda: emit(Module([Function("Kernel", [Variable("x", HALF)], body=ir.Block(()), is_kernel=True)])),
    "argument": lambda: checked_scalar(HALF, 0.1, "x"),
    "packing": lambda: ParameterBuffer(Function("Kernel", [Variable("x", HALF)])),
}


@pytest.mark.parametrize("reader", READERS)
def test_a_type_with_no_row_is_not_taken_for_another(reader):
    with pytest.raises(LookupError, match="float16"):
        READERS[reader]()
