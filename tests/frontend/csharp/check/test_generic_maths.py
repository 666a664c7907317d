"""`INumber<T>` arithmetic stays in `T`, so it is refused wherever the same operator on the bare type would widen."""

import numpy as np
import pytest

import translator


def run(folder, expression, call):
    (folder / "Bounds.cs").write_text("partial class Ops<T> where T : System.Numerics.INumber<T> { }")
    (folder / "Ops.cs").write_text(f"partial class Ops<T> {{ public static bool Test(T x) => {expression}; }}")
    (folder / "K.cs").write_text(f"class K {{ [Cudafy.Cudafy] static void F(bool[] o) {{ o[0] = {call}; }} }}")
    out = np.zeros(1, bool)
    translator.load(folder, backend="reference").F[1, 1](out)
    return out[0]


@pytest.mark.parametrize("type", ["uint", "ulong"])
def test_an_unsigned_number_is_negated_by_subtraction(tmp_path, type):
    with pytest.raises(translator.TranslationError, match=f"generic negation of `{type}`"):
        run(tmp_path, "-x > x", f"Ops<{type}>.Test(7)")
    assert run(tmp_path, "T.Zero - x > x", f"Ops<{type}>.Test(7)")


def test_the_constraint_may_be_in_another_part_of_the_class(tmp_path):
    with pytest.raises(translator.TranslationError, match="generic arithmetic on `byte`"):
        run(tmp_path, "x + x < x", "Ops<byte>.Test(200)")
