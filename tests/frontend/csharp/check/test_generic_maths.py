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


MISLEADING = {
    "an alias with the parameter's name": ("struct S { public T V; }", "new S().V"),
    "the parameter of a base class's nested type": ("", "new Cell().V"),
    "a nested type with the name of another": (
        "struct G<U> { public struct Cell { public U V; } public Cell At() => default; }",
        "new G<T>().At().V",
    ),
    "an extension method beside an instance method": (
        "struct S { public byte Get() => 1; } static class E { public static U Get<U>(this S s, U x) => x; }",
        "new S().Get(x)",
    ),
}


@pytest.mark.parametrize(("declarations", "operand"), MISLEADING.values(), ids=MISLEADING)
def test_a_spelling_that_may_belong_to_something_else_is_not_trusted(tmp_path, declarations, operand):
    (tmp_path / "K.cs").write_text(f"""using T = System.Byte; {declarations}
        class Base<T> {{ public struct Cell {{ public T V; }} }}
        class K : Base<byte> {{
            static bool Test<T>(T x) where T : System.Numerics.INumber<T> => {operand} + {operand} > {operand};
            [Cudafy.Cudafy] static void F(bool[] o) {{ o[0] = Test((byte)200); }} }}""")
    with pytest.raises(translator.TranslationError, match="is a `byte` or a type parameter"):
        translator.translate(tmp_path)
