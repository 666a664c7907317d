"""What .NET throws is reported by the interpreter, and what cannot work is refused by name."""

import numpy as np
import pytest

import translator

THROWING = {
    "Math.Abs(int.MinValue + zero)": "no absolute value",
    "Math.Abs((sbyte)(zero - 128))": "does not fit",
    "Math.Sign(0f / zero)": "NaN has no sign",
    "Math.Clamp(1, 2, zero)": "minimum is above",
    "(int)Math.Round(1.5, 16 + zero)": "digits",
    "Convert.ToByte(256 + zero)": "does not fit",
    "(int)Convert.ToUInt32(zero - 1)": "does not fit",
    "Convert.ToInt32(2147483648f + zero)": "does not fit",
    "(int)Convert.ToInt64(9223372036854775808.0 + zero)": "does not fit",
    "Convert.ToInt32(0.0 / zero)": "does not fit",
    "new[] { int.MaxValue, 1 }.Sum()": "does not fit",
    "(int)new[] { long.MinValue, -1 }.Sum()": "overflows",
    "(int)empty.Average()": "no average",
    "empty.Max()": "ind",
    "Array.IndexOf(empty, 1, 1)": "out of bounds",
    "new Random(1).Next(zero - 1)": "negative",
    "(int)System.Numerics.Vector2.One[2 + zero]": "no such component",
}
REFUSED = {
    "new Random().Next()": "seed",
    "Random.Shared.Next()": "its own",
    '"abc".IndexOf("b")': "culture",
    "empty.ToArray()[0]": "constant size",
    "empty.AsSpan().ToArray()[0]": "constant size",
    'Convert.ToInt32("12")': "cannot parse",
    "Array.IndexOf(new byte[3], 3)": "IndexOf",  # .NET would look for a boxed int, and never find it.
    "Numbers.Sign(1)": "Numbers",
}


def kernels(expressions):
    methods = "".join(
        f"[Cudafy] static void K{index}(int[] result, int[] empty, int zero) {{ result[0] = {expression}; }}\n"
        for index, expression in enumerate(expressions)
    )
    return f"using System; using System.Linq; using Cudafy;\nclass Kernels {{\n{methods}}}"


@pytest.fixture(scope="module")
def throwing(load_source):
    return load_source(kernels(THROWING), "reference", optimize=False)


@pytest.mark.parametrize("expression", THROWING)
def test_the_interpreter_reports_what_throws(throwing, expression):
    kernel = throwing[f"K{list(THROWING).index(expression)}"]
    with pytest.raises(translator.LaunchError) as caught:
        kernel[1, 1](np.zeros(1, np.int32), np.zeros(0, np.int32), 0)
    assert THROWING[expression] in caught.value.diagnostics[0].message
    assert caught.value.diagnostics[0].file.endswith("kernels.cs")


def test_checks_leave_no_trace_in_the_cuda(translate_source):
    cuda = translate_source(kernels(THROWING)).cuda
    assert [word for word in ("assert(", "__trap", "does not fit") if word in cuda.replace("static_assert", "")] == []


@pytest.mark.parametrize("expression", REFUSED)
def test_refusals_say_why(translate_source, expression):
    with pytest.raises(translator.TranslationError) as caught:
        translate_source(kernels([expression]))
    [diagnostic] = caught.value.diagnostics
    assert diagnostic.line == 3
    assert REFUSED[expression] in diagnostic.message + diagnostic.help
