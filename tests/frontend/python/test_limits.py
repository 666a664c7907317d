"""Generated code translates, and beyond the stated limits the refusal is clear."""

import pytest

from tests.frontend.python.support import errors_of, kernel_source, outputs

BRANCHES = "".join(f"elif out[0] == {n - 499}:\n    x = {n}\n" for n in range(500))


@pytest.mark.parametrize(
    ("body", "before", "value"),
    [
        ("x = out[0] + 1\nout[0] = " + " + ".join(["x"] * 2000), "", 2000),
        ("out[0] = " + " and ".join(["out[0] < 1"] * 1500), "", 1),
        (f"x = -1\n{BRANCHES[2:]}out[0] = x", "", 499),
        ("out[0] = T[int(out[0]) - 1]", f"T = np.array({list(range(50_000))})", 49_999),
        ("out[0] = T[int(out[0]) - 1]", f"T = {tuple(range(5000))}", 4999),
        ("".join(f"{' ' * n}for i{n} in range(1):\n" for n in range(40)) + " " * 40 + "out[0] += 1", "", 1),
    ],
    ids=["sum", "and", "elif", "table", "tuple", "loops"],
)
def test_generated_code(load_source, body, before, value):
    assert outputs(load_source(kernel_source(body, before=before), "reference", "kernels.py")) == [value]


@pytest.mark.parametrize(
    "body",
    [
        "x = " + "-" * 10_001 + "out[0]",
        "x = " + "(" * 201 + "1" + ")" * 201,
        "".join(f"{' ' * n}if out[0]:\n" for n in range(101)) + " " * 101 + "pass",
    ],
    ids=["chain", "brackets", "indentation"],
)
def test_beyond_the_limits(translate_source, body):
    assert [error.code for error in errors_of(translate_source, kernel_source(body))] == ["E0410"]
