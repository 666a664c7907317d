"""`INumber<T>` arithmetic stays in `T`, and is refused where that cannot be told from arithmetic that widens."""

import numpy as np
import pytest

import translator
from translator.interpreter.faults import KernelFault


def run(folder, expression, call):
    (folder / "Bounds.cs").write_text("partial class Ops<T> where T : System.Numerics.INumber<T> { }")
    (folder / "Ops.cs").write_text(f"partial class Ops<T> {{ public static bool Test(T x) => {expression}; }}")
    (folder / "K.cs").write_text(f"class K {{ [Cudafy.Cudafy] static void F(bool[] o) {{ o[0] = {call}; }} }}")
    out = np.zeros(1, bool)
    translator.load(folder, backend="reference").F[1, 1](out)
    return out[0]


def test_the_constraint_may_be_in_another_part_of_the_class(tmp_path):
    assert run(tmp_path, "x + x < x", "Ops<byte>.Test(200)")
    with pytest.raises(translator.TranslationError, match="is a `byte` or a type parameter"):
        run(tmp_path, "x is var y && y + y < x", "Ops<byte>.Test(200)")


@pytest.mark.parametrize(("expression", "call"), [("x + x", "Ops<byte>.Test(200)"), ("-x", "Ops<uint>.Test(7)")])
def test_checked_arithmetic_must_fit_the_type_parameter(tmp_path, expression, call):
    with pytest.raises(KernelFault):
        run(tmp_path, f"checked({expression}) < x", call)
